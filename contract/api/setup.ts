import { z } from 'zod';
import { openQuestion } from '@/contract/open-question';
import { mappedState } from '@/contract/states';
import { endpoint } from './endpoint';

const setupSource = z.object({
  name: z.string(),
  table: z.string(),
  /** Where its mapping comes from. */
  origin: z.enum(['preset', 'relayQuery', 'table']),
  /** The predicate or the table of each state that it has. Empty for a preset. */
  states: z.array(z.object({ state: mappedState, rows: z.string() })),
  assumptions: z.array(z.string()),
  openQuestions: z.array(openQuestion),
  /** Options for `serve` or `init`, each with a statement that looks like the relay's query. */
  relayQueryOptions: z.array(z.string()),
});
export type SetupSource = z.infer<typeof setupSource>;

const setup = z.object({
  sources: z.array(setupSource),
  /** A sentence for each outbox that could not be attached. */
  leftOut: z.array(z.string()),
  /** What `init` prints. It holds no password. */
  config: z.string(),
  /** What the console's database role lacks for repairs. */
  grants: z.array(z.string()),
});
export type Setup = z.infer<typeof setup>;

export const setupEndpoints = {
  getSetup: endpoint({
    method: 'GET',
    path: '/setup',
    access: 'admin',
    allSources: true,
    summary: 'What was guessed when the console was started with a URL. Null if it has a config',
    input: z.object({}),
    output: z.object({ setup: setup.nullable() }),
  }),
};
