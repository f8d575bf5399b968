// The one search for an erasure's rows and copies, for its dry run, its drift, its batches and its certificate.
import { and, sql } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import { matchArchived, type MatchedChunk } from '@/core/archive/match-archived';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { ofOperation } from '@/core/operations/frozen-rows';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { readHolds, type StoredHold } from '@/core/protection/holds';
import { isHeld } from '@/core/protection/is-held';
import { readProtection } from '@/core/protection/read-protection';
import type { Source } from '@/core/sources/source';
import { checkFilter } from '@/core/triage/check-filter';
import { textArray } from '@/db/columns';
import { operationRows } from '@/db/schema/operations';
import type { BeforeImage } from '@/outbox/batches';
import type { RowSelection } from '@/outbox/changes';
import type { RowFilter } from '@/outbox/row-query';
import { type ErasureSecrets, openSecrets } from './secrets';

export function requireSecrets(context: Context, operation: StoredOperation): ErasureSecrets {
  const secrets = openSecrets(context, operation);
  if (!secrets) throw new ConsoleError('wrong-status', 'This erasure has ended, and its filter is erased.');
  return secrets;
}

/** Its masked values were counted and audited when the erasure was created. */
export function filterOf({ settings }: Source, q: string): RowFilter {
  return checkFilter(settings, q, () => undefined);
}

/** Add the `table` to it. */
export async function selectionOf(
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<RowSelection & { filter: RowFilter }> {
  return {
    repair: 'erase',
    state: operation.state,
    filter: filterOf(source, requireSecrets(context, operation).q),
    protection: await readProtection(context, source, {}),
  };
}

/** Tells a message from a later one that has its key. */
export function messageHashOf(
  { secret }: Context,
  { id, messageId, createdAt }: { id: string; messageId?: string | null; createdAt: string | null },
): string {
  const identity = messageId && messageId !== id ? [messageId] : [id, createdAt];
  return keyedHash(secret, 'erased', ...identity).slice(0, 32);
}

export function isUnderHold(image: BeforeImage, holds: StoredHold[]): boolean {
  return holds.some(({ filter }) => isHeld(image, filter));
}

/** Those of these images whose message is among the erasure's frozen rows. */
async function findFrozen(
  context: Context,
  operation: StoredOperation,
  images: BeforeImage[],
): Promise<Set<BeforeImage>> {
  const { id, message } = operationRows;
  const rows = await context.store
    .select({ id, message })
    .from(operationRows)
    .where(and(ofOperation(operation), sql`${id} = any(${textArray(images.map((image) => image.id))})`));
  const [ids, messages] = [new Set(rows.map((row) => row.id)), new Set(rows.map((row) => row.message))];
  return new Set(images.filter((image) => ids.has(image.id) && messages.has(messageHashOf(context, image))));
}

export interface FoundCopies extends MatchedChunk {
  /** Not under a hold: copies of the frozen messages, even from before an edit; and other matches of the filter. */
  ofFrozen: BeforeImage[];
  further: BeforeImage[];
  held: BeforeImage[];
}

/** Newest first, so that a dry run has frozen a message by the time that it meets its older versions. */
export async function* findCopies(
  context: Context,
  source: Source,
  operation: StoredOperation,
  filter: RowFilter,
): AsyncGenerator<FoundCopies> {
  const holds = await readHolds(context, source.id);
  for await (const chunk of matchArchived(context, source, { filter, newestFirst: true })) {
    const frozen = await findFrozen(context, operation, chunk.images);
    const all = [...new Set([...frozen, ...chunk.matches])];
    const free = all.filter((image) => !isUnderHold(image, holds));
    yield {
      ...chunk,
      ofFrozen: free.filter((image) => frozen.has(image)),
      further: free.filter((image) => !frozen.has(image)),
      held: all.filter((image) => isUnderHold(image, holds)),
    };
  }
}
