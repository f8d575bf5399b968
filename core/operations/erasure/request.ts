import { and, eq, gt, isNotNull, sql } from 'drizzle-orm';
import { hour } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { spellPath, type Term } from '@/contract/filter/filter';
import { limits } from '@/contract/limits';
import { maskMark } from '@/contract/masking';
import type { Context } from '@/core/context';
import { auditOperation, type StoredOperation } from '@/core/operations/stored-operation';
import type { SourceOrGroup } from '@/core/sources/source';
import { checkFilter } from '@/core/triage/check-filter';
import { operations } from '@/db/schema/operations';
import { wordsOfFilter } from './person-words';
import { sealSecrets } from './secrets';

function maskTerms(q: string, terms: Term[]): string {
  return terms.reduceRight((text, { start, end, field, path }) => {
    const masked = field ? `${spellPath(field, path)}:${maskMark}` : maskMark;
    return text.slice(0, start) + masked + text.slice(end);
  }, q);
}

/** What is stored of an erasure's request. Every viewer sees `selection`, so its masked values stay masked. */
export function erasureColumns(
  context: Context,
  { settings }: SourceOrGroup,
  q: string,
): Pick<StoredOperation, 'selection' | 'archive' | 'erasure' | 'erasureSecrets'> {
  const masked: Term[] = [];
  checkFilter(settings, q, (term) => masked.push(term));
  return {
    selection: { q: maskTerms(q, masked) },
    archive: false,
    erasure: { maskedValues: masked.length, copies: 0, laterCopies: 0 },
    erasureSecrets: sealSecrets(context, { q, words: Object.values(wordsOfFilter(q)).flat() }),
  };
}

/** Call it in the transaction that inserts the operation. The audit log's lock keeps two requests from both passing. */
export async function recordMaskedValues(context: Context, operation: StoredOperation): Promise<void> {
  const values = operation.erasure?.maskedValues ?? 0;
  if (values === 0) return;
  await auditOperation(context, operation, { action: 'filter.matchedMasked', detail: { values } });
  const [used] = await context.store
    .select({ values: sql<number>`sum((${operations.erasure} ->> 'maskedValues')::int)::int` })
    .from(operations)
    .where(
      and(
        isNotNull(operations.erasure),
        eq(operations.requestedBy, operation.requestedBy),
        gt(operations.createdAt, new Date(context.now().getTime() - hour)),
      ),
    );
  if ((used?.values ?? 0) > limits.maskedValuesPerHour)
    throw new ConsoleError(
      'too-many-requests',
      `One person's erasures can match ${limits.maskedValuesPerHour} masked values in an hour. Wait, or filter by a value that is not masked.`,
    );
}
