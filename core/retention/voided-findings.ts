import { and, inArray } from 'drizzle-orm';
import type { Finding } from '@/contract/health';
import { stateLabels } from '@/contract/states';
import type { Context } from '@/core/context';
import { didNotWork, operationColumns, wasVoidedByPreset } from '@/core/operations/stored-operation';
import { isOfEarlierPreset, policyHashesOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import { operations } from '@/db/schema/operations';
import { policies } from '@/db/schema/retention';

type SourceFinding = Finding & { source: string };

const voided = { code: 'approval-voided', severity: 'warning' } as const;

async function voidedOperations({ store }: Context, sources: Source[]): Promise<SourceFinding[]> {
  const { id, source, kind, state, selected, applied, finishedAt } = operationColumns;
  const ids = sources.map((one) => one.id);
  const found = await store
    .select({ id, source, kind, state, selected, applied, finishedAt })
    .from(operations)
    .where(
      and(
        inArray(operations.sourceId, ids),
        inArray(operations.status, ['expired', 'failed']),
        wasVoidedByPreset,
        didNotWork,
      ),
    )
    .orderBy(operations.number);
  return found.map((operation) => ({
    ...voided,
    source: operation.source,
    subject: operation.id,
    message: `An upgrade corrected this source's preset, and that voided a ${operation.kind} of ${stateLabels[operation.state]} rows.`,
    evidence: [
      `The ${operation.kind} ${operation.id} had changed ${operation.applied} of its ${operation.selected} rows.`,
    ],
    nextStep: 'Make a new dry run for the rows that are left, and acknowledge the voided operation.',
    since: operation.finishedAt?.toISOString(),
    link: { label: 'Open the operation', path: `/operations/${operation.id}` },
  }));
}

async function voidedPolicies(context: Context, sources: Source[]): Promise<SourceFinding[]> {
  const corrected = sources.filter(({ settings }) => settings.retention && settings.underEarlierPresets);
  if (corrected.length === 0) return [];
  const ids = corrected.map(({ id }) => id);
  const approved = await context.store.select().from(policies).where(inArray(policies.sourceId, ids));
  return corrected.flatMap(({ id, name, settings }) =>
    approved
      .filter(({ sourceId, hash }) => sourceId === id && isOfEarlierPreset(context, settings, 'policy', hash))
      .filter(({ hash }) => !policyHashesOf(context, settings).includes(hash))
      .map(({ approvedBy, approvedAt }) => ({
        ...voided,
        source: name,
        message:
          "An upgrade corrected this source's preset, and that voided the approval of its retention policy. Nothing is purged.",
        evidence: [`${approvedBy} had approved it at ${approvedAt.toISOString()}.`],
        nextStep: 'Have an approver read the policy and approve it again.',
        link: { label: 'Open retention', path: `/retention/${encodeURIComponent(name)}` },
      })),
  );
}

/** One for each approval that a corrected preset has voided. */
export async function voidedFindings(context: Context, names: string[]): Promise<SourceFinding[]> {
  const sources = names
    .flatMap((name) => context.sources.get(name) ?? [])
    .filter(({ settings }) => settings.preset);
  if (sources.length === 0) return [];
  return [...(await voidedOperations(context, sources)), ...(await voidedPolicies(context, sources))];
}
