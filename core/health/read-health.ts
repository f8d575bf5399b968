import { eq, inArray } from 'drizzle-orm';
import type { SourceSettings } from '@/contract/config/source';
import { second } from '@/contract/duration';
import type { Health, HealthDetail, SourceHealth } from '@/contract/health';
import { type Context, type FindingProvider, requireSource } from '@/core/context';
import { healthReadings, type HealthSummary } from '@/db/schema/health';
import { wasPresetRun } from '@/outbox/preset-evidence';
import { detailOf, headlineOf } from './figures';
import { detailWithQuestions, headlineWithQuestions } from './open-questions';
import { newSamplerState } from './sampler/state';
import { judge, noSparklines } from './verdict';

type Stored = { sampledAt: Date; summary: HealthSummary };
type Provided = Awaited<ReturnType<FindingProvider>>;

const summaryColumns = { sampledAt: healthReadings.sampledAt, summary: healthReadings.summary };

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

async function provideFindings(context: Context, names: string[]): Promise<Provided> {
  return (await Promise.all(context.findingProviders.map((provide) => provide(context, names)))).flat();
}

function healthOf(context: Context, name: string, stored: Stored | undefined, provided: Provided): Health {
  const { settings } = requireSource(context, name);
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
    sampledAt: stored?.sampledAt.toISOString() ?? null,
    stale: isOld || cutOff,
    ...headlineWithQuestions(summary, settings.openQuestions),
    findings: [
      ...summary.findings,
      ...provided.flatMap(({ source, ...finding }) => (source === name ? [finding] : [])),
    ],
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

/** The latest stored reading. It never touches the source. */
export async function readHealth(context: Context, name: string): Promise<SourceHealth> {
  const { id, settings } = requireSource(context, name);
  const [[stored], provided] = await Promise.all([
    context.store
      .select({ ...summaryColumns, detail: healthReadings.detail })
      .from(healthReadings)
      .where(eq(healthReadings.sourceId, id)),
    provideFindings(context, [name]),
  ]);
  const detail = stored?.detail ?? detailOf({ settings, state: newSamplerState(settings) });
  return withDetail(healthOf(context, name, stored, provided), detail, settings);
}

/** The same for every source that the caller may see, in one query. */
export async function readAllHealth(context: Context): Promise<Health[]> {
  const sources = [...context.sources.values()];
  const [rows, provided] = await Promise.all([
    context.store
      .select({ sourceId: healthReadings.sourceId, ...summaryColumns })
      .from(healthReadings)
      .where(
        inArray(
          healthReadings.sourceId,
          sources.map(({ id }) => id),
        ),
      ),
    provideFindings(context, [...context.sources.keys()]),
  ]);
  const stored = new Map(rows.map((row) => [row.sourceId, row]));
  return sources.map(({ id, name }) => healthOf(context, name, stored.get(id), provided));
}
