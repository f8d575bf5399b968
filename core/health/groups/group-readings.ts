// A group's merged reading is stored like a source's, so that a page reads one row however many members there are.
import { eq, lte } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { Health, MemberHealth } from '@/contract/health';
import type { Context } from '@/core/context';
import { pointOf, readSparklines, recordHistory } from '@/core/health/history';
import { provideFindings, readDetailedHealth, summaryColumns } from '@/core/health/stored-health';
import type { Group } from '@/core/sources/source';
import { healthReadings, type HealthSummary } from '@/db/schema/health';
import { type GroupReading, mergeReadings } from './merge-readings';

type Stored = { sampledAt: Date; summary: HealthSummary };

/** The time between two merges. */
export const mergeMsOf = ({ settings }: Group): number => Math.min(settings.sampling.interval, 5 * second);

async function mergeStored(context: Context, group: Group): Promise<GroupReading> {
  const provided = await provideFindings(context, [group, ...group.members]);
  const readings = await readDetailedHealth(context, group.members, provided);
  return mergeReadings(group, readings, provided.get(group.name) ?? [], context.now());
}

async function withSparklines(context: Context, reading: GroupReading): Promise<GroupReading> {
  const { health } = reading;
  const sparklines = await readSparklines(context, health.name, health.wal !== null);
  return { ...reading, health: { ...health, sparklines } };
}

/** Undefined unless it was merged lately, and from the members that this replica knows. */
function usableHealth(context: Context, group: Group, stored: Stored | undefined): Health | undefined {
  if (!stored || context.storeMonitor.problem()) return undefined;
  const health = stored.summary as Health;
  const isFresh = context.now().getTime() - stored.sampledAt.getTime() <= 2 * mergeMsOf(group) + 2 * second;
  const isSame =
    health.name === group.name &&
    health.members?.count === group.members.length &&
    (group.problems.length === 0 || health.findings.some(({ code }) => code === 'members-missing'));
  return isFresh && isSame ? { ...health, labels: group.settings.labels } : undefined;
}

/** The stored reading or, while no replica keeps that fresh, one that is merged for the caller. */
export async function readGroup(context: Context, group: Group): Promise<GroupReading> {
  const [stored] = await context.store
    .select({ ...summaryColumns, detail: healthReadings.detail, members: healthReadings.memory })
    .from(healthReadings)
    .where(eq(healthReadings.sourceId, group.id));
  const health = usableHealth(context, group, stored);
  if (health && stored) return { health, detail: stored.detail, members: stored.members as MemberHealth[] };
  return withSparklines(context, await mergeStored(context, group));
}

/** The same without its detail and members, from a row that the caller has read. */
export async function groupHealthOf(
  context: Context,
  group: Group,
  stored: Stored | undefined,
): Promise<Health> {
  return usableHealth(context, group, stored) ?? (await readGroup(context, group)).health;
}

export async function storeGroupReading(context: Context, group: Group): Promise<void> {
  const sampledAt = context.now();
  const merged = await mergeStored(context, group);
  await recordHistory(context, group.name, [pointOf(merged.health, merged.detail, sampledAt)]);
  const { health, detail, members } = await withSparklines(context, merged);
  const reading = { sampledAt, summary: health, detail, memory: members };
  await context.store
    .insert(healthReadings)
    .values({ sourceId: group.id, ...reading })
    .onConflictDoUpdate({
      target: healthReadings.sourceId,
      set: reading,
      setWhere: lte(healthReadings.sampledAt, sampledAt),
    });
}
