import { expect, test } from 'vitest';
import { checkAllApplied, checkInvariants } from './support/invariants';
import { names } from './support/outboxes';
import { steps } from './support/steps';
import { sharedRig } from './support/shared-rig';

const rig = sharedRig();

/** A second replica that takes no work until it is woken. */
async function frozenSpare() {
  const spare = rig.live()[1] ?? (await rig.start());
  return rig.freeze(spare);
}

test.each([
  'its rows are locked',
  'its rows are changed',
  'its record is committed',
  'it is committed',
  'its confirmation has begun',
])('a runner frozen past its lease when %s is replaced, and does no harm once woken', async (step) => {
  const [runner] = rig.live();
  const wakeSpare = await frozenSpare();
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, step);

  const wakeRunner = rig.freeze(runner);
  held.release();
  // It wakes with the replacement in the middle of a batch of its own.
  const replacementHeld = rig.trap(steps['it is committed']);
  wakeSpare();
  await replacementHeld.catches(operations.length);
  wakeRunner();
  await rig.call('admin', 'GET', '/operations');
  replacementHeld.release();

  await checkAllApplied(rig, operations);
  expect(rig.live()).toHaveLength(2);
  expect(runner.output()).not.toMatch(/Warning|unhandled/i);
});

test('a commit that arrives after its runner was killed and replaced is counted once', async () => {
  const [runner] = rig.live();
  const wakeSpare = await frozenSpare();
  const operations = await rig.prepare();
  const held = await rig.runTo(operations, 'its commit is on its way');
  held.disarm();

  await runner.stop('SIGKILL');
  const settling = rig.trap({ on: 'source', at: /pg_try_advisory_xact_lock/, holds: 'answer' });
  wakeSpare();
  await settling.catches(operations.length);
  settling.release();
  held.release();

  await checkAllApplied(rig, operations);
});

test('two replicas run two overlapping operations, each approved by a double click', async () => {
  if (rig.live().length < 2) await rig.start();
  const operations = await rig.prepare({ each: 2 });

  const clicks = await Promise.all(
    operations.map(({ id }) =>
      Promise.all(
        rig.live().map(({ api }) => api(rig.tokens.admin)('POST', `/operations/${id}/approve`, {})),
      ),
    ),
  );

  for (const answers of clicks) expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
  const results = await checkInvariants(rig, operations);
  for (const name of names) {
    const [first, second] = results.filter(({ source }) => source === name);
    expect([first.applied + second.applied, first.changed.length], name).toEqual([
      first.selected,
      first.selected,
    ]);
  }
});
