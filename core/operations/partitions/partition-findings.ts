import { and, eq, isNotNull } from 'drizzle-orm';
import type { Finding } from '@/contract/health';
import type { Context } from '@/core/context';
import { operations } from '@/db/schema/operations';
import { isSourceNamed, sourceNameOf } from '@/db/schema/sources';

/** A partition that a purge has detached, and can neither drop nor attach again. */
export async function detachedPartitionFindings(
  { store }: Context,
  names: string[],
): Promise<(Finding & { source: string })[]> {
  const sweeps = await store
    .select({ id: operations.id, source: sourceNameOf(operations.sourceId), sweep: operations.sweep })
    .from(operations)
    .where(
      and(
        eq(operations.needsRunner, true),
        isNotNull(operations.sweep),
        isSourceNamed(operations.sourceId, names),
      ),
    );
  return sweeps.flatMap(({ id, source, sweep }) =>
    (sweep?.partitions ?? []).flatMap(({ name, problem, attachSql }) =>
      problem === null
        ? []
        : {
            source,
            code: 'partition-detached',
            severity: 'warning' as const,
            message: `The partition ${name} may be out of its table, and the console cannot attach it again.`,
            evidence: [problem, 'While it is detached, neither the relay nor the console sees its rows.'],
            nextStep: "The console keeps trying. Mend the cause, or have the table's owner attach it.",
            sql: attachSql,
            link: { label: 'Open the purge', path: `/operations/${id}` },
          },
    ),
  );
}
