import { z } from 'zod';
import { endpoint } from './endpoint';

/** `stalled`: the store answers, but writes wait. `unreachable`: it does not answer at all. */
export const storeFailures = ['readOnly', 'full', 'stalled', 'unreachable'] as const;
export type StoreFailure = (typeof storeFailures)[number];

/** Fixed sentences, because they are shown without a sign-in. The server's own message goes to the log. */
export const storeFailureMessages: Record<StoreFailure, string> = {
  readOnly: "The console's own store is read-only, so writes to it fail.",
  full: "The console's own store is out of space, so writes to it fail.",
  stalled: "Writes to the console's own store hang, on a lock or at their commit.",
  unreachable: "The console's own store cannot be reached, or does not answer.",
};

export const storeFailureEffects =
  'Until it is mended, operations may stand still, readings grow old, and alerts about the sources may not be sent.';

const storeProblem = z.object({ cause: z.enum(storeFailures), message: z.string(), since: z.string() });
export type StoreProblem = z.infer<typeof storeProblem>;

const storeStatus = z.object({ writable: z.boolean(), problem: storeProblem.nullable() });
export type StoreStatus = z.infer<typeof storeStatus>;

export const storeEndpoints = {
  getStoreStatus: endpoint({
    method: 'GET',
    path: '/store',
    access: 'public',
    summary: "Whether this replica can write to the console's own store, and why not",
    input: z.object({}),
    output: storeStatus,
  }),
};
