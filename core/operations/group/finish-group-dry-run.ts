import { kindTraits } from '@/contract/kinds';
import { limits } from '@/contract/limits';
import type { PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { mergeSpeeds } from '@/core/operations/dry-run/expect-speed';
import { finishDryRun } from '@/core/operations/dry-run/finish-dry-run';
import { suggestPace } from '@/core/operations/dry-run/suggest-pace';
import { endOperation } from '@/core/operations/end-operation';
import { openSecrets, sealSecrets } from '@/core/operations/erasure/secrets';
import { type StoredOperation, targetOf, updateOperation } from '@/core/operations/stored-operation';
import { isGroup } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { mergePreviews, type PreviewedPart } from './merge-previews';
import { isIncluded, memberOf, nameMembers, partsOf, readParts } from './parts';

/** What one member's rows say of the person may stand in any text of the group. */
async function shareWords(
  context: Context,
  parent: StoredOperation,
  parts: StoredOperation[],
): Promise<void> {
  const own = openSecrets(context, parent);
  if (!own) return;
  const words = new Set([...own.words, ...parts.flatMap((part) => openSecrets(context, part)?.words ?? [])]);
  const erasureSecrets = sealSecrets(context, { q: own.q, words: [...words].slice(0, limits.erasureWords) });
  await updateOperation(context, parent, { erasureSecrets });
  if (words.size <= limits.erasureWords)
    await context.store.update(operations).set({ erasureSecrets }).where(partsOf(parent, isIncluded));
}

/** The members in which the undone operation changed rows, and which the group no longer has. */
async function findDeparted(context: Context, { selection }: StoredOperation): Promise<StoredOperation[]> {
  const undone =
    selection.operation && !selection.ids ? await readParts(context, { id: selection.operation }) : [];
  return undone.filter(({ applied, source }) => applied > 0 && !context.sources.has(source));
}

async function leftOutWarnings(
  context: Context,
  parent: StoredOperation,
  failed: StoredOperation[],
  problems: string[],
): Promise<PreviewWarning[]> {
  const departed = await findDeparted(context, parent);
  const messages = [
    failed.length > 0 &&
      `${countOf(failed.length, 'member is', 'members are')} left out, and will not be changed: ${nameMembers(parent, failed)}. ${failed[0]?.statusReason}`,
    departed.length > 0 &&
      `Rows of members that have left the group are left out: ${nameMembers(parent, departed)}.`,
    ...problems,
  ];
  return messages.flatMap((message) => (message ? [{ code: 'members-left-out' as const, message }] : []));
}

/** Once no part is in its dry run any more. Call it with the parent locked. */
export async function finishGroupDryRun(context: Context, parent: StoredOperation): Promise<void> {
  const group = targetOf(context, parent);
  const problems = isGroup(group) ? group.problems : [];
  const all = await readParts(context, parent);
  const parts = all.filter((part): part is PreviewedPart => part.preview !== null);
  const failed = all.filter(({ preview }) => preview === null);

  // An erasure that passed a member over would certify too much, and a question about columns concerns them all.
  const needsAll = kindTraits[parent.kind].erases;
  const fatal =
    needsAll || parts.length === 0 ? failed[0] : failed.find(({ columnProblems }) => columnProblems?.length);
  if (fatal) {
    await updateOperation(context, parent, { columnProblems: fatal.columnProblems });
    const member = memberOf(parent, fatal);
    return endOperation(
      context,
      parent,
      'fail',
      `${member}: ${fatal.statusReason}`,
      `The dry run failed in ${member}.`,
    );
  }
  if (needsAll && problems[0])
    return endOperation(context, parent, 'fail', `The dry run failed. ${problems[0]}`);

  const selected = parts.reduce((sum, part) => sum + part.selected, 0);
  const merged = mergePreviews(parent, parts);
  const preview = {
    ...merged,
    ...suggestPace(group.settings, parent.kind, selected, mergeSpeeds(parts)),
    at: context.now().toISOString(),
    warnings: [...(await leftOutWarnings(context, parent, failed, problems)), ...merged.warnings],
  };
  await shareWords(context, parent, parts);
  await finishDryRun(context, parent, { selected, preview });
}
