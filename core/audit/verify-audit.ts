import { auditEndpoints, type AuditVerification } from '@/contract/api/audit';
import { defineAction } from '@/core/action';
import type { Context } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import { auditHead } from '@/db/schema/audit';
import { firstLink, linkAfter, macOf } from './chain';
import { headAt, pagesOfEntries } from './entries';
import { recordAuditAlone } from './record-audit';
import { hasSignedTexts } from './texts';

interface VerifyingContext extends Context {
  onProgress?(done: number, total: number): void;
}

async function walkChain(context: VerifyingContext, recordedHead?: string): Promise<AuditVerification> {
  const { store, secret } = context;
  const [end] = await store.select().from(auditHead);
  const recordedSequence = Number(recordedHead?.split(':')[0] ?? 0);
  let entries = 0;
  let head: string | null = null;
  let link = firstLink;
  const brokenAt = (problem: string): AuditVerification => ({
    entries,
    head,
    broken: { sequence: entries + 1, problem },
  });
  for await (const page of pagesOfEntries(store)) {
    for (const entry of page) {
      if (entry.sequence > entries + 1) return brokenAt('is missing: it was removed or renumbered');
      if (entry.mac !== macOf(secret, link, entry))
        return brokenAt(
          'does not match its signature: it was altered or reordered, or signed with another secret',
        );
      if (!hasSignedTexts(secret, entry))
        return brokenAt('has a reason or a detail that does not match its signature: that text was altered');
      if (entry.sequence === recordedSequence && headAt(entry) !== recordedHead)
        return brokenAt('is not the recorded head: the log was rewritten at or before it');
      entries += 1;
      head = headAt(entry);
      link = linkAfter(secret, entry.mac);
    }
    context.onProgress?.(entries, end?.sequence ?? entries);
  }
  if (end?.sequence !== entries || end.link !== link)
    return brokenAt('is missing: the end of the log was removed');
  if (entries < recordedSequence)
    return brokenAt(`is missing: the recorded head says that the log went on to entry ${recordedSequence}`);
  return { entries, head, broken: null };
}

/** A damaged or read-only store may refuse the entry. The result is needed most then, so that is not an error. */
async function recordVerification(
  context: Context,
  { entries, head, broken }: AuditVerification,
  givenHead?: string,
): Promise<boolean> {
  const detail = { intact: !broken, entries, brokenAt: broken?.sequence, head, givenHead };
  try {
    await recordAuditAlone(context, { action: 'audit.verified', detail });
    return true;
  } catch (error) {
    context.log.warn(
      { error: loggableError(error) },
      'The verification could not be recorded in the audit log',
    );
    return false;
  }
}

export const verifyAudit = defineAction(
  auditEndpoints.verifyAudit,
  async (context: VerifyingContext, { head }) => {
    // One snapshot, so that entries written meanwhile do not look like a mismatch with the head.
    const result = await context.store.transaction((store) => walkChain({ ...context, store }, head), {
      isolationLevel: 'repeatable read',
      accessMode: 'read only',
    });
    return { ...result, recorded: await recordVerification(context, result, head) };
  },
);
