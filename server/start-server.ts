import { hostname } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { limits } from '@/contract/limits';
import { checkSecret } from '@/core/audit/check-secret';
import { recordConfigChanges } from '@/core/audit/record-config-changes';
import { type ConfigFiles, prepareReloads } from '@/core/config/run-reloads';
import type { Context } from '@/core/context';
import { startBackground } from './background';
import { listen } from './http/listen';
import { limitRequestRate } from './http/request-rate';
import type { Place } from './open-context';
import { type DemoRuntime, setRuntime } from './runtime';

/** Serves pages and API, and runs the background loops. Returns the function that stops it all. */
export async function startServer(
  context: Context,
  place: Place,
  { demo, files }: { demo?: DemoRuntime; files?: ConfigFiles } = {},
): Promise<() => Promise<void>> {
  // On a machine with much memory V8 lets garbage grow to several times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  // Inlining makes the optimizing compiler take 20 MB more, and gains nothing in a batch that is mostly JSON and gzip.
  setFlagsFromString('--no-turbo-inlining');
  // Optimizing the SQL parser's WebAssembly would take 40 MB, and the parser only reads a few short fragments.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  await checkSecret(context);
  await recordConfigChanges(context);
  setRuntime({
    context,
    requestRate: limitRequestRate(limits.requestsPerMinute, context.now),
    demo,
  });
  const stopListening = await listen(context, place);
  const reloads = await prepareReloads(context, `${hostname()}:${place.port}`, files);
  const stopBackground = startBackground(context, reloads);
  return async () => {
    await Promise.all([stopListening(), stopBackground()]);
  };
}
