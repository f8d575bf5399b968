const figure = (value) => value.toLocaleString('en-US', { maximumSignificantDigits: 3 });

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

export function printHead() {
  console.log('| Work | Ours | Beside | Ratio | Target | |\n|---|---|---|---|---|---|');
}

/** One line of the table. The target is `{ atMost }` or `{ atLeast }` times the other side, or `{ fewer }` times fewer than it. */
export function report(work, unit, ours, beside, { atMost, atLeast, fewer } = {}) {
  const ratio = fewer ? `${figure(beside / ours)}× less` : `${figure(ours / beside)}×`;
  const target = fewer ? `${fewer}× less` : atMost ? `≤ ${atMost}×` : atLeast ? `≥ ${atLeast}×` : '';
  const holds = fewer ? beside / ours >= fewer : atLeast ? ours / beside >= atLeast : ours / beside <= atMost;
  const cells = [
    work,
    `${figure(ours)} ${unit}`,
    `${figure(beside)} ${unit}`,
    ratio,
    target,
    target && (holds ? 'met' : '**missed**'),
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

export async function millisecondsOf(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** The median time of each side. They take turns, so that a slow moment hits both. */
export async function race(rounds, ...sides) {
  const times = sides.map(() => []);
  for (let round = -2; round < rounds; round += 1) {
    for (const [index, side] of sides.entries()) {
      const time = await millisecondsOf(side);
      if (round >= 0) times[index].push(time);
    }
  }
  return times.map(median);
}
