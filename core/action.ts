import type { Endpoint, InputOf, OutputOf, ParsedInputOf } from '@/contract/api/endpoint';
import { parseInput } from '@/contract/api/parse-input';
import { isConsoleError } from '@/contract/errors';
import { roleOn } from '@/contract/roles';
import { recordRefusal } from '@/core/audit/record-refusal';
import { withPurpose } from '@/outbox/purpose';
import { authorize } from './authorize';
import type { Context } from './context';

export interface Action<E extends Endpoint, C extends Context = Context> {
  (context: C, input: InputOf<E>): Promise<OutputOf<E>>;
  endpoint: E;
}

/** To a person whose role is limited to some sources, the others do not exist. */
function narrowSources<C extends Context>(context: C): C {
  const { actor } = context;
  if (actor.type !== 'user' || !actor.sources) return context;
  return {
    ...context,
    sources: new Map([...context.sources].filter(([, source]) => roleOn(actor, source))),
    groups: new Map([...context.groups].filter(([, group]) => roleOn(actor, group))),
  };
}

/** Whoever calls an action, over HTTP or not, is authorized first, has their input parsed, and their refusal audited. */
export function defineAction<E extends Endpoint, C extends Context = Context>(
  endpoint: E,
  perform: (context: C, input: ParsedInputOf<E>) => Promise<OutputOf<E>>,
): Action<E, C> {
  async function action(context: C, input: InputOf<E>): Promise<OutputOf<E>> {
    try {
      await authorize(context, endpoint, input);
      const act = (): Promise<OutputOf<E>> => perform(narrowSources(context), parseInput(endpoint, input));
      return await (context.actor.type === 'system' ? act() : withPurpose('request', act));
    } catch (error) {
      if (isConsoleError(error)) await recordRefusal(context, endpoint, input, error);
      throw error;
    }
  }
  return Object.assign(action, { endpoint });
}
