import { inArray } from 'drizzle-orm';
import type { SourceSettings } from '@/contract/config/source';
import { second } from '@/contract/duration';
import type { Finding, Health, HealthDetail, SourceHealth } from '@/contract/health';
import type { Context } from '@/core/context';
import type { Source } from '@/core/sources/source';
import { healthReadings, type HealthSummary } from '@/db/schema/health';
import { wasPresetRun } from '@/outbox/preset-evidence';
import { detailOf, headlineOf } from './figures';
import { detailWithQuestions, headlineWithQuestions } from './open-questions';
import { newSamplerState } from './sampler/state';
import { judge, noSparklines } from './verdict';

type Stored = { sampledAt: Date; summary: HealthSummary };

/** By the name of the source or group. */
export type ProvidedFindings = Map<string, Finding[]>;

export const summaryColumns = {
  sourceId: healthReadings.sourceId,
  sampledAt: healthReadings.sampledAt,
  summary: healthReadings.summary,
};

/** Long enough for another replica to take over, and for a round whose statements time out. */
function staleAfterMs({ config }: Context, { sampling }: SourceSettings): number {
  return 2 * sampling.interval + 3 * sampling.timeout + config.takeoverAfter + 5 * second;
}

/** Whether the store's failure keeps newer readings out. One that is only full may still take them. */
function isCutOff(
  { storeMonitor, now }: Context,
  { sampling }: SourceSettings,
  { sampledAt }: Stored,
): boolean {
  const problem = storeMonitor.problem();
  if (!problem) return false;
  return (
    problem.cause === 'readOnly' || now().getTime() - sampledAt.getTime() > 2 * sampling.interval + second
  );
}

export async function provideFindings(
  context: Context,
  sources: { name: string }[],
): Promise<ProvidedFindings> {
  const names = sources.map(({ name }) => name);
  const providers = names.length > 0 ? context.findingProviders : [];
  const provided: ProvidedFindings = new Map();
  for (const { source, ...finding } of (
    await Promise.all(providers.map((provide) => provide(context, names)))
  ).flat())
    provided.set(source, [...(provided.get(source) ?? []), finding]);
  return provided;
}

export function healthOf(
  context: Context,
  source: Source,
  stored: Stored | undefined,
  provided: ProvidedFindings,
): Health {
  const { name, group, settings } = source;
  const summary = stored?.summary ?? {
    ...headlineOf({ settings, state: newSamplerState(settings) }),
    findings: [],
    sparklines: noSparklines,
  };
  const isOld =
    !!stored && context.now().getTime() - stored.sampledAt.getTime() > staleAfterMs(context, settings);
  const cutOff = !!stored && isCutOff(context, settings, stored);
  const health = {
    name,
    labels: settings.labels,
    // To a role on one member, its group does not exist.
    group: context.groups.has(group ?? '') ? group : undefined,
    sampledAt: stored?.sampledAt.toISOString() ?? null,
    stale: isOld || cutOff,
    ...headlineWithQuestions(summary, settings.openQuestions),
    findings: [...summary.findings, ...(provided.get(name) ?? [])],
  };
  return cutOff ? judge(health, 'New readings cannot be stored, so the figures are old.') : judge(health);
}

export function withDetail(health: Health, detail: HealthDetail, settings: SourceSettings): SourceHealth {
  const { table, preset = null, writable, assumptions, openQuestions } = settings;
  return {
    ...health,
    ...detailWithQuestions(detail, openQuestions),
    table,
    preset,
    presetRun: wasPresetRun(settings),
    writable,
    assumptions,
    openQuestions,
  };
}

/** The latest stored readings with all their figures, in the order of the sources, in one query. */
export async function readDetailedHealth(
  context: Context,
  sources: Source[],
  provided: ProvidedFindings,
): Promise<SourceHealth[]> {
  const rows = await context.store
    .select({ ...summaryColumns, detail: healthReadings.detail })
    .from(healthReadings)
    .where(
      inArray(
        healthReadings.sourceId,
        sources.map(({ id }) => id),
      ),
    );
  const byId = new Map(rows.map((row) => [row.sourceId, row]));
  return sources.map((source) => {
    const { id, settings } = source;
    const stored = byId.get(id);
    const detail = stored?.detail ?? detailOf({ settings, state: newSamplerState(settings) });
    return withDetail(healthOf(context, source, stored, provided), detail, settings);
  });
}

export async function areReadLately(context: Context, sources: Source[]): Promise<boolean> {
  return (await readDetailedHealth(context, sources, new Map())).every(
    ({ sampledAt, stale }) => sampledAt !== null && !stale,
  );
}
