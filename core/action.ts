import type { Endpoint, InputOf, OutputOf, ParsedInputOf } from '@/contract/api/endpoint';
import { parseInput } from '@/contract/api/parse-input';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { includesRole, reaches } from '@/contract/roles';
import { recordRefusal } from '@/core/audit/record-refusal';
import { withPurpose } from '@/outbox/purpose';
import type { Context } from './context';

export interface Action<E extends Endpoint, C extends Context = Context> {
  (context: C, input: InputOf<E>): Promise<OutputOf<E>>;
  endpoint: E;
}

function authorize({ actor }: Context, { access, allSources }: Endpoint): void {
  if (access === 'public' || actor.type === 'system') return;
  if (actor.type === 'nobody') throw new ConsoleError('not-signed-in', 'Sign in, or send a token.');
  if (!includesRole(actor.role, access)) {
    throw new ConsoleError('forbidden', `This takes the ${access} role; yours is ${actor.role}.`);
  }
  if (allSources && actor.sources) {
    throw new ConsoleError(
      'forbidden',
      `This takes the ${access} role on all sources; yours is limited to some.`,
    );
  }
}

/** To a person whose role is limited to some sources, the others do not exist. */
function narrowSources<C extends Context>(context: C): C {
  const allowed = context.actor.type === 'user' ? context.actor.sources : undefined;
  if (!allowed) return context;
  return {
    ...context,
    sources: new Map([...context.sources].filter(([, source]) => reaches(allowed, source))),
    groups: new Map([...context.groups].filter(([, group]) => reaches(allowed, group))),
  };
}

/** Whoever calls an action, over HTTP or not, is authorized first, has their input parsed, and their refusal audited. */
export function defineAction<E extends Endpoint, C extends Context = Context>(
  endpoint: E,
  perform: (context: C, input: ParsedInputOf<E>) => Promise<OutputOf<E>>,
): Action<E, C> {
  async function action(context: C, input: InputOf<E>): Promise<OutputOf<E>> {
    try {
      authorize(context, endpoint);
      const act = (): Promise<OutputOf<E>> => perform(narrowSources(context), parseInput(endpoint, input));
      return await (context.actor.type === 'system' ? act() : withPurpose('request', act));
    } catch (error) {
      if (isConsoleError(error)) await recordRefusal(context, endpoint, input, error);
      throw error;
    }
  }
  return Object.assign(action, { endpoint });
}
