import { and, count, desc, eq, isNotNull, sum } from 'drizzle-orm';
import type { Finding } from '@/contract/health';
import { countOf } from '@/contract/wording';
import { isSettled } from '@/core/archive/read-chunk';
import type { Context } from '@/core/context';
import { expiryFailures } from '@/db/schema/archive';
import { batches, operations } from '@/db/schema/operations';
import { isSourceNamed, sourceNameOf } from '@/db/schema/sources';

type SourceFinding = Finding & { source: string };

const mostEvidence = 5;
const linkTo = (source: string): Finding['link'] => ({
  label: 'Open retention',
  path: `/retention/${encodeURIComponent(source)}`,
});

export async function lostChunkFindings({ store }: Context, names: string[]): Promise<SourceFinding[]> {
  const found = await store
    .select({
      source: sourceNameOf(operations.sourceId),
      id: operations.id,
      kind: operations.kind,
      problem: batches.chunkProblem,
      chunks: count(),
      rows: sum(batches.rowCount).mapWith(Number),
    })
    .from(batches)
    .innerJoin(operations, eq(operations.id, batches.operationId))
    .where(and(isNotNull(batches.chunkProblem), isSettled, isSourceNamed(operations.sourceId, names)))
    .groupBy(operations.id, batches.chunkProblem)
    .orderBy(desc(operations.number));
  return [...new Set(found.map(({ source }) => source))].map((source) => {
    const losses = found.filter((loss) => loss.source === source);
    const total = losses.reduce((all, { rows }) => all + rows, 0);
    return {
      source,
      code: 'archive-damaged',
      severity: 'warning',
      message: `Part of the archive is damaged or missing, so ${countOf(total, 'row')} cannot be put back.`,
      evidence: losses
        .slice(0, mostEvidence)
        .map(
          ({ id, kind, problem, chunks, rows }) =>
            `The ${kind} ${id} has ${countOf(chunks, `${problem} chunk`)}, with ${countOf(rows, 'row')}.`,
        ),
      nextStep: 'Run `outbox-console archive verify` to list the chunks, and put them back from a backup.',
      link: linkTo(source),
    };
  });
}

export async function expiryFindings({ store, sources }: Context, names: string[]): Promise<SourceFinding[]> {
  const failures = await store.select().from(expiryFailures);
  return names.flatMap((source) =>
    failures
      .filter(({ sourceId }) => sourceId === sources.get(source)?.id)
      .map(({ message, since }) => ({
        source,
        code: 'archive-expiry-failing',
        severity: 'warning' as const,
        message: `Archives are not expiring. ${message}`,
        evidence: [],
        nextStep: 'Mend the cause. Expiry is tried again every minute.',
        since: since.toISOString(),
        link: linkTo(source),
      })),
  );
}
