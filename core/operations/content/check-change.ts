import { type ContentChange, whyNotJson } from '@/contract/content-change';
import { ConsoleError, invalidFields } from '@/contract/errors';
import { kindTraits } from '@/contract/kinds';
import { limits } from '@/contract/limits';
import { maskMark } from '@/contract/masking';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import { requireRightToReveal } from '@/core/masking/reveal-rights';
import type { OperationRequest } from '@/core/operations/insert-operation';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import type { Source, SourceOrGroup } from '@/core/sources/source';
import type { Repair } from '@/outbox/changes';
import type { StoredMessage } from '@/outbox/messages';
import { partsOf } from '@/core/operations/group/parts';
import { operations } from '@/db/schema/operations';

/** That of an operation on a group is stored with its parts. */
export async function readChange(
  context: Context,
  operation: StoredOperation,
): Promise<ContentChange | null> {
  if (!operation.hasParts || !kindTraits[operation.kind].changesContent) return operation.change;
  const [part] = await context.store
    .select({ change: operations.change })
    .from(operations)
    .where(partsOf(operation))
    .limit(1);
  return part?.change ?? null;
}

/** The change that a request gives, or that it names by an earlier operation. */
export async function changeOf(
  context: Context,
  source: SourceOrGroup,
  given: (ContentChange & { sameAs?: string }) | undefined,
): Promise<ContentChange | null> {
  if (!given?.sameAs) return given ?? null;
  const operation = await loadOperation(context, given.sameAs);
  const change = await readChange(context, operation);
  if (operation.sourceId === source.id && change) return change;
  throw invalidFields({ path: 'change.sameAs', problem: 'that operation has no change for this source.' });
}

const otherStates: Partial<Record<State, string>> = {
  inFlight:
    'A row in flight cannot be changed: the relay has read it already. Wait for its outcome, or release it first.',
  sent: 'A message that was sent cannot be edited. Correct it instead, which sends a new one.',
};

function refuseMasks({ patch = [], headers = [] }: ContentChange): void {
  for (const [name, steps] of Object.entries({ patch, headers }))
    if (steps.some(({ value }) => value?.includes(maskMark)))
      throw invalidFields({
        path: `change.${name}`,
        problem: `has ${maskMark} in place of a value. Write the value itself.`,
      });
}

async function checkPayload(
  source: Source,
  repair: Repair,
  state: State,
  payload: string,
  { summary, fields }: StoredMessage,
): Promise<void> {
  const refuse = (problem: string): never => {
    throw invalidFields({ path: 'change.payload', problem });
  };
  const stored = fields.get('payload');
  if (stored && stored.bytes > limits.editedBytes)
    throw new ConsoleError(
      'not-supported',
      `This payload is larger than ${limits.editedBytes / 1024} KiB, the most that can be edited.`,
    );
  if (payload.includes(maskMark) && !stored?.text.includes(maskMark))
    refuse(`has ${maskMark} in place of a value. Reveal the message and edit that text, or use a patch.`);
  const problem = whyNotJson(payload);
  if (problem && (await source.outbox.changes.holdsJson({ repair, state }, summary.id)))
    refuse(`${problem}.`);
}

/** Refuses a change that could never be made. `checkRows` checks the selection for a state, which it returns. */
export async function checkChange(
  repair: Repair,
  context: Context,
  source: Source,
  { kind, selection, change }: OperationRequest,
  checkRows: (state: State | undefined) => Promise<State>,
): Promise<State> {
  if (!change) throw invalidFields({ path: 'change', problem: 'expected `payload`, `patch` or `headers`.' });
  refuseMasks(change);
  const [id, ...more] = selection.ids ?? [];
  if (change.payload !== undefined) {
    // The diff would show whether a guess at a masked value is right.
    requireRightToReveal(context, source, 'Replacing a whole payload');
    if (id === undefined || more.length > 0)
      throw invalidFields({
        path: 'select.ids',
        problem: '`change.payload` is for one row. For more, use `change.patch`.',
      });
  }
  const needsMessage =
    id !== undefined && more.length === 0 && (change.payload !== undefined || !selection.state);
  const message = needsMessage ? await source.outbox.messages.get({ id, state: selection.state }) : undefined;
  const found = message?.summary.state ?? undefined;
  // A pending row is also retrying or scheduled, so the state that the request names counts, unless the row is in flight.
  const wanted = found === 'inFlight' ? found : (selection.state ?? found);
  const reason = wanted && !kindTraits[kind].takes.includes(wanted) && otherStates[wanted];
  if (reason) throw new ConsoleError('not-supported', reason);
  const state = await checkRows(wanted === 'scheduled' ? 'pending' : wanted);
  if (message && change.payload !== undefined)
    await checkPayload(source, repair, state, change.payload, message);
  return state;
}
