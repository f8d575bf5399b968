import { and, eq, isNotNull, sql } from 'drizzle-orm';
import type { Config } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { checkSecret } from '@/core/audit/check-secret';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { lockName } from '@/db/advisory-lock';
import { tokens, users } from '@/db/schema/access';
import { alerts } from '@/db/schema/alerts';
import { operations } from '@/db/schema/operations';
import { holds, policies } from '@/db/schema/retention';
import { sources } from '@/db/schema/sources';

export type KnownSource = typeof sources.$inferSelect;

export async function refuseJoining(
  { store }: Pick<Context, 'store'>,
  { id, name }: KnownSource,
  from: string,
): Promise<void> {
  const work =
    (await store.$count(operations, and(eq(operations.sourceId, id), isNotNull(operations.submittedAt)))) +
    (await store.$count(holds, eq(holds.sourceId, id))) +
    (await store.$count(policies, eq(policies.sourceId, id)));
  if (work > 0)
    throw new ConsoleError(
      'conflict',
      `sources.${name}.renamedFrom: ${name} has operations, holds or an approved policy of its own, and two histories are never joined. Remove the setting, or take ${from} over under a name that has not been used.`,
    );
}

/** The console was started with the new name before `renamedFrom` was added. Its readings give way; its work does not. */
async function setAside({ store }: Context, present: KnownSource, from: string): Promise<void> {
  const { id, name } = present;
  await refuseJoining({ store }, present, from);
  await store
    .update(sources)
    .set({ name: `${name} (replaced ${crypto.randomUUID().slice(0, 8)})` })
    .where(eq(sources.id, id));
}

/** An alert that is firing goes on under the new name, instead of being resolved and fired again. */
async function renameAlerts({ store }: Context, from: string, to: string): Promise<void> {
  const replaceStart = (text: string, start: (name: string) => string): string =>
    text.startsWith(start(from)) ? start(to) + text.slice(start(from).length) : text;
  for (const alert of await store
    .select()
    .from(alerts)
    .where(sql`${alerts.condition} ->> 'source' = ${from}::text`)) {
    const key = replaceStart(alert.key, (name) => `alert ${name} `);
    const title = replaceStart(alert.condition.title, (name) => `${name}: `);
    const path = alert.condition.path.replace(
      /(?<=^\/(?:sources|retention)\/)[^/?]+/,
      encodeURIComponent(to),
    );
    if (key !== alert.key) await store.delete(alerts).where(eq(alerts.key, key));
    await store
      .update(alerts)
      .set({ key, condition: { ...alert.condition, source: to, title, path } })
      .where(eq(alerts.key, alert.key));
  }
}

async function giveName(context: Context, source: KnownSource, to: string): Promise<void> {
  const { store } = context;
  const formerNames = [...source.formerNames.filter((name) => name !== to), source.name];
  await store.update(sources).set({ name: to, formerNames }).where(eq(sources.id, source.id));
  for (const table of [users, tokens])
    await store
      .update(table)
      .set({
        sources: sql`array_replace(array_remove(${table.sources}, ${to}::text), ${source.name}::text, ${to}::text)`,
      })
      .where(sql`${source.name}::text = any(${table.sources})`);
  const held = users.sourceRoles;
  await store
    .update(users)
    .set({
      sourceRoles: sql`(${held} - ${source.name}::text) || jsonb_build_object(${to}::text, ${held} -> ${source.name}::text)`,
    })
    .where(sql`${held} ? ${source.name}::text`);
  await renameAlerts(context, source.name, to);
}

/** Undefined if the rename has been applied, or the store does not know the old name. */
export function sourceToRename(
  known: KnownSource[],
  config: Config,
  from: string,
  to: string,
): KnownSource | undefined {
  if (known.find(({ name }) => name === to)?.formerNames.includes(from)) return undefined;
  return (
    known.find(({ name }) => name === from) ??
    // If it has had the new name too, this config is the older one.
    known.find(
      ({ name, formerNames }) =>
        formerNames.includes(from) && !formerNames.includes(to) && !Object.hasOwn(config.sources, name),
    )
  );
}

export function renamesIn({ sources }: Config): { from: string; to: string }[] {
  return Object.entries(sources).flatMap(([to, { renamedFrom: from }]) =>
    from === undefined ? [] : [{ from, to }],
  );
}

async function renameSource(context: Context, from: string, to: string): Promise<void> {
  const { store, config } = context;
  const known = await store.select().from(sources);
  const present = known.find(({ name }) => name === to);
  const source = sourceToRename(known, config, from, to);
  if (!source) return;
  await checkSecret(context);
  if (present) await setAside(context, present, from);
  await giveName(context, source, to);
  for (const member of known.filter(
    ({ groupId, name }) => groupId === source.id && name.startsWith(`${source.name}.`),
  ))
    await giveName(context, member, to + member.name.slice(source.name.length));
  await recordAudit(context, {
    action: 'config.sourceRenamed',
    source: to,
    detail: { from: source.name, replacedReadings: present && true },
  });
}

/** Applies each `renamedFrom` that has not been applied yet. Call it before the sources are registered. */
export async function renameSources(outer: Context): Promise<void> {
  const renames = renamesIn(outer.config);
  if (renames.length === 0) return;
  await inTransaction(outer, async (context) => {
    await lockName(context.store, 'sources');
    for (const { from, to } of renames) await renameSource(context, from, to);
  });
}
