import fc from 'fast-check';
import { test } from 'vitest';

const seconds = Number(process.env.FUZZ_SECONDS ?? 0);

/** A quick run with a fixed seed or, with FUZZ_SECONDS, one of that length with a new seed. A failure prints its seed. */
export function fuzz(name, quickRuns, property) {
  const seed = Number(process.env.PROPERTY_SEED ?? (seconds ? Date.now() % 2 ** 31 : 1));
  const length = seconds
    ? { numRuns: Infinity, interruptAfterTimeLimit: seconds * 1000 }
    : { numRuns: quickRuns };
  test(name, { timeout: (seconds + 60) * 1000 }, async () => {
    const details = await fc.check(property, { seed, ...length });
    if (details.failed)
      throw new Error(await fc.asyncDefaultReportMessage(details), { cause: details.errorInstance });
    if (seconds) console.log(`${name}: ${details.numRuns} inputs, seed ${seed}`);
  });
}

export const anyText = fc.oneof(fc.string(), fc.string({ unit: 'binary', maxLength: 6 }));

/** Samples of real input, with pieces cut out, repeated and put in. */
export function mutations(samples, tokens) {
  const edit = fc.record({
    at: fc.nat(),
    cut: fc.constantFrom(0, 0, 1, 2, 9, Infinity),
    put: fc.oneof(
      { arbitrary: fc.constantFrom('', ...tokens), weight: 6 },
      anyText,
      fc.constantFrom(...samples),
    ),
    times: fc.constantFrom(1, 1, 1, 1, 2, 40),
  });
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 6 })).map(([sample, edits]) =>
    edits.reduce((text, { at, cut, put, times }) => {
      const start = at % (text.length + 1);
      return text.slice(0, start) + put.repeat(times) + text.slice(start + cut);
    }, sample),
  );
}
