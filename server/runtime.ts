import type { DemoSwitches } from '@/contract/api/demo';
import type { Role } from '@/contract/roles';
import type { Context } from '@/core/context';
import type { RequestRate } from './http/request-rate';

/** What only `outbox-console demo` provides. */
export interface DemoRuntime {
  accounts: { role: Role; email: string; password: string }[];
  /** The shop's services, by the name of their source. */
  services: ReadonlyMap<string, { switches: DemoSwitches; poison(): Promise<void> }>;
}

/** What the launcher hands to the routes. */
export interface Runtime {
  context: Context;
  requestRate: RequestRate;
  demo?: DemoRuntime;
}

// Next gives the routes their own copy of every module, so the one shared place is the global object.
const shared = globalThis as { outboxConsole?: Runtime };

export function setRuntime(runtime: Runtime): void {
  shared.outboxConsole = runtime;
}

export function getRuntime(): Runtime {
  if (!shared.outboxConsole)
    throw new Error('Start the console with `outbox-console serve`, not with `next start`.');
  return shared.outboxConsole;
}
