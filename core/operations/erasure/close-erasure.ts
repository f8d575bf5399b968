import { type Certificate, outOfReach } from '@/contract/erasure';
import { erasedMark } from '@/contract/masking';
import { deleteUnusedObjects } from '@/core/archive/rewrite-chunk';
import { type Context, inTransaction } from '@/core/context';
import { inStep, type Step } from '@/core/operations/batches/step';
import {
  auditOperation,
  lockOperation,
  type OperationChanges,
  type StoredOperation,
  updateOperation,
} from '@/core/operations/stored-operation';
import { eraseFromChunk } from './erase-copies';
import { type Mentions, mentionsOf } from './mentions';
import { eraseOperationTexts, withoutPerson } from './operation-texts';
import { countReleasedEntries, eraseOtherTexts, keptAnswers, ownAuditTexts } from './other-texts';
import { renewReading } from './renew-reading';
import { findCopies, selectionOf } from './search';
import { openSecrets } from './secrets';

type Remaining = Certificate['remaining'];

/** An approved message may have been archived since the dry run. Searches until a whole search has found no copy of one. */
async function searchArchive(
  context: Context,
  step: Step,
): Promise<Pick<Remaining, 'copies' | 'heldCopies' | 'unreadChunks'>> {
  const { source, operation } = step;
  const { filter } = await selectionOf(context, source, operation);
  const found = { copies: 0, heldCopies: 0, unreadChunks: 0 };
  let isClean = true;
  for await (const { batchId, ofFrozen, further, held, problem, doubt } of findCopies(
    context,
    source,
    operation,
    filter,
  )) {
    if (ofFrozen.length > 0) {
      await eraseFromChunk(context, step, batchId, ofFrozen);
      isClean = false;
    }
    found.copies += further.length;
    found.heldCopies += held.length;
    if (problem || doubt) found.unreadChunks += 1;
  }
  return isClean ? found : searchArchive(context, step);
}

async function searchTables(
  context: Context,
  { source, operation }: Step,
): Promise<Pick<Remaining, 'rows' | 'heldRows'>> {
  const selection = await selectionOf(context, source, operation);
  const found = { rows: 0, heldRows: 0 };
  for (const { name } of operation.changeSummary.tables ?? [])
    await source.outbox.changes.select({ ...selection, table: name }, async (pages) => {
      for await (const page of pages)
        for (const { leftOut } of page) found[leftOut === null ? 'rows' : 'heldRows'] += 1;
    });
  return found;
}

function withoutFilter(erasure: StoredOperation, mentions: Mentions): OperationChanges {
  return { ...withoutPerson(erasure, mentions), selection: { q: erasedMark }, erasureSecrets: null };
}

/** After the last batch. Any part of it can be repeated; its last transaction erases the filter and gives the certificate. */
export async function closeErasure(outer: Context, step: Step): Promise<void> {
  const { source, operation, holds } = step;
  const secrets = openSecrets(outer, operation);
  if (!secrets) return;
  const mentions = mentionsOf(secrets.words);
  // The tables come first: a row that a purge takes meanwhile is then found in the archive.
  const inTables = await searchTables(outer, step);
  const inArchive = await searchArchive(outer, step);
  await deleteUnusedObjects(outer, operation);
  await renewReading(outer, source);
  const texts =
    (await eraseOperationTexts(outer, source, operation, mentions)) +
    (await eraseOtherTexts(outer, operation, mentions));
  const remaining = {
    ...inTables,
    ...inArchive,
    holds: holds.filter(({ placedFilter, reason }) => mentions.areIn([placedFilter.aggregate, reason]))
      .length,
    releasedAuditEntries: await countReleasedEntries(outer, operation, mentions),
  };
  await inStep(outer, step, async (context) => {
    const current = await lockOperation(context, operation.id);
    const { erasure, applied } = current;
    if (!erasure) throw new Error('An erasure has no counts.');
    const erased = { rows: applied - erasure.copies, copies: erasure.copies + erasure.laterCopies, texts };
    const certificate = { at: context.now().toISOString(), erased, remaining, outOfReach };
    await updateOperation(context, current, {
      ...withoutFilter(current, mentions),
      erasure: { ...erasure, certificate },
    });
    await auditOperation(context, current, { action: 'erasure.certified', detail: { erased, remaining } });
  });
}

/** An erasure that was rejected, cancelled or left to expire must not stay behind as a record of the person. */
export async function forgetErasure(outer: Context, erasure: StoredOperation): Promise<void> {
  const secrets = openSecrets(outer, erasure);
  if (secrets) {
    const mentions = mentionsOf(secrets.words);
    for (const place of [ownAuditTexts, keptAnswers]) await place(outer, erasure, mentions);
    await inTransaction(outer, async (context) => {
      const current = await lockOperation(context, erasure.id);
      await updateOperation(context, current, withoutFilter(current, mentions));
    });
  }
  if (erasure.startedAt) await deleteUnusedObjects(outer, erasure);
}
