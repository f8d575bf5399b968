import { inArray } from 'drizzle-orm';
import type { Health, SourceHealth } from '@/contract/health';
import type { Context } from '@/core/context';
import { requireSourceOrGroup, sourcesAndGroups } from '@/core/sources/groups';
import { isGroup, type Source } from '@/core/sources/source';
import { healthReadings } from '@/db/schema/health';
import { groupHealthOf, readGroup } from './groups/group-readings';
import { healthOf, provideFindings, readDetailedHealth, summaryColumns, withDetail } from './stored-health';

/** The latest stored reading. It never touches the source. */
export async function readHealth(context: Context, name: string): Promise<SourceHealth> {
  const source = requireSourceOrGroup(context, name);
  if (isGroup(source)) {
    const { health, detail } = await readGroup(context, source);
    return withDetail(health, detail, source.settings);
  }
  const [health] = await readDetailedHealth(context, [source], await provideFindings(context, [source]));
  return health as SourceHealth;
}

/** The same for all that the caller may see, each group in place of its members, in one query. */
export async function readAllHealth(context: Context): Promise<Health[]> {
  const all = sourcesAndGroups(context);
  const [rows, provided] = await Promise.all([
    context.store
      .select(summaryColumns)
      .from(healthReadings)
      .where(
        inArray(
          healthReadings.sourceId,
          all.map(({ id }) => id),
        ),
      ),
    provideFindings(
      context,
      all.filter((source): source is Source => !isGroup(source)),
    ),
  ]);
  const stored = new Map(rows.map((row) => [row.sourceId, row]));
  return Promise.all(
    all.map((source) =>
      isGroup(source)
        ? groupHealthOf(context, source, stored.get(source.id))
        : healthOf(context, source, stored.get(source.id), provided),
    ),
  );
}
