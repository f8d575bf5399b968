import { sql } from 'drizzle-orm';
import { mappedStates } from '@/contract/states';
import { discoverSources } from '@/core/attach/discover-sources';
import { printConfig } from '@/core/attach/print-config';
import { connect } from '@/outbox/postgres/connection';
import { openDatabase } from '@/outbox/postgres/source-database';
import { parseConfig } from '@/server/config/load-config';
import { openSources } from '@/server/open-sources';

export const init = async (url, ...tables) => printConfig(await discoverSources(url, { tables }));

export const initFromQuery = async (url, text, values = {}, tables = []) =>
  printConfig(await discoverSources(url, { tables, relayQuery: { text, values } }));

export const sourcesOf = (printed, environment = {}) =>
  parseConfig(printed, 'printed.yaml', environment).sources;

/** Takes one mark off every comment, as an editor's "uncomment" does. */
export const uncomment = (printed) => printed.replace(/^( *)# /gm, '$1');

export async function readFrom(settings, work) {
  const source = openDatabase(settings, connect);
  try {
    return await source.read(work);
  } finally {
    await source.connection.close();
  }
}

/** The rows in each mapped state, and `hours`, the age of the oldest in the backlog. */
export const figuresOf = (settings) =>
  readFrom(settings, async (transaction, { states }) => {
    const figures = {};
    for (const state of mappedStates.filter((name) => states[name])) {
      const { table, predicate, columns } = states[state];
      const oldest = columns.createdAt ? sql`min(${columns.createdAt.toInstant()})` : sql`null::timestamptz`;
      const [{ count, hours }] = await transaction.rows(
        sql`select count(*)::int as count, round(extract(epoch from now() - ${oldest}) / 3600)::int as hours from ${table.sql} where ${predicate}`,
      );
      figures[state] = count;
      if (hours !== null && (state === 'pending' || state === 'inFlight'))
        figures.hours = Math.max(figures.hours ?? hours, hours);
    }
    return figures;
  });

/** One source, with no store. The caller closes its outbox. */
export const openSource = async (name, settings) =>
  (await openSources({ [name]: settings })).sources.get(name);

/** The states that each row of the main table is in, in the order of the column `id`. */
export const statesOfRows = (settings) =>
  readFrom(settings, async (transaction, { main, states }) => {
    const inMain = mappedStates.filter((state) => states[state]?.table.oid === main.table.oid);
    const names = inMain.map((state) => sql`case when ${states[state].predicate} then ${state}::text end`);
    const rows = await transaction.rows(
      sql`select concat_ws(' ', ${sql.join([sql`null`, ...names], sql`, `)}) as states from ${main.table.sql} order by id`,
    );
    return rows.map((row) => row.states || 'none');
  });
