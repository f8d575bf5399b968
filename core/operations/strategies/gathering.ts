// Rows from several places are put in order in the store, so that memory does not grow with their number.
import { createHash, randomUUID } from 'node:crypto';
import { eq, lt, or, type SQL, sql } from 'drizzle-orm';
import { day } from '@/contract/duration';
import { type Context, inTransaction } from '@/core/context';
import { refuseTooMany } from '@/core/operations/dry-run/freeze';
import { textArray } from '@/db/columns';
import { gatheredRows } from '@/db/schema/archive';

export interface Gathered<Row> {
  id: string;
  messageId: string | null;
  sortKey: Buffer;
  /** Plain data. */
  row: Row;
}

/** What a row shares with one that has been gathered: its message, or only its id. */
export type Clash = 'message' | 'id';

export interface Gathering<Row> {
  /** Their ids must be new. */
  add(rows: Gathered<Row>[]): Promise<void>;
  /** For each of these rows, whether it clashes with a gathered row or an earlier one of them. */
  clashes(rows: Pick<Gathered<Row>, 'id' | 'messageId'>[]): Promise<(Clash | undefined)[]>;
  /** By their sort keys. */
  pages(): AsyncIterable<Row[]>;
}

const pageSize = 2500;

const hashOf = (messageId: string | null): string | null =>
  messageId === null ? null : createHash('sha256').update(messageId).digest('base64').slice(0, 22);

/** Leaves the planner only the index that has the query's order, whatever it believes of rows inserted a moment ago. */
function alongIndexes<Row extends Record<string, unknown>>(outer: Context, query: SQL): Promise<Row[]> {
  return inTransaction(outer, async ({ store }) => {
    await store.execute(
      sql`select set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true), set_config('jit', 'off', true)`,
    );
    return (await store.execute(query)) as unknown as Row[];
  });
}

/** The hash of its id makes it unique. */
const uniqueSortKey = ({ sortKey, id }: Gathered<unknown>): string =>
  `${sortKey.toString('hex')}00${Buffer.from(hashOf(id) ?? '').toString('hex')}`;

function gatheringOf<Row>(context: Context, own: string): Gathering<Row> {
  const { store, now } = context;
  let count = 0;
  return {
    async add(rows) {
      refuseTooMany((count += rows.length));
      const column = (text: (row: Gathered<Row>) => string | null) => textArray(rows.map(text));
      await store.execute(sql`
        insert into ${gatheredRows} (gathering, id, message, sort_key, "row", created_at)
        select ${own}::uuid, id, message, decode(sort_key, 'hex'), data::jsonb, ${now().toISOString()}::timestamptz
        from unnest(${column((row) => row.id)}, ${column((row) => hashOf(row.messageId))},
          ${column(uniqueSortKey)}, ${column(({ row }) => JSON.stringify(row))})
          as given (id, message, sort_key, data)`);
    },

    async clashes(rows) {
      const hashes = rows.map(({ messageId }) => hashOf(messageId));
      const lookUp = (name: 'id' | 'message'): SQL => {
        const column = sql.raw(name);
        return sql`select id, message from (select * from ${gatheredRows}
          where (gathering, ${column}) >= (${own}::uuid, asked.${column}) order by gathering, ${column} limit 1) next
          where gathering = ${own}::uuid and ${column} = asked.${column}`;
      };
      const known = await alongIndexes<{ id: string; message: string | null }>(
        context,
        sql`
        select found.* from unnest(${textArray(rows.map((row) => row.id))}, ${textArray(hashes)}) as asked (id, message),
        lateral (${lookUp('id')} union all ${lookUp('message')} and asked.message is not null) found`,
      );
      const messagesById = new Map(known.map((row) => [row.id, row.message]));
      const messages = new Set(messagesById.values());
      return rows.map((row, index) => {
        const hash = hashes[index] ?? null;
        if (hash !== null && messages.has(hash)) return 'message';
        if (messagesById.has(row.id)) return hash === null ? 'message' : 'id';
        messagesById.set(row.id, hash);
        messages.add(hash);
        return undefined;
      });
    },

    async *pages() {
      for (let last: string | undefined = ''; last !== undefined;) {
        const page: { key: string; data: string }[] = await alongIndexes(
          context,
          sql`
          select encode(sort_key, 'hex') as key, "row"::text as data from ${gatheredRows}
          where gathering = ${own}::uuid and sort_key > decode(${last}::text, 'hex') order by sort_key limit ${pageSize}::int`,
        );
        yield page.map(({ data }) => JSON.parse(data) as Row);
        last = page[pageSize - 1]?.key;
      }
    },
  };
}

/** Gives what `work` yields, and then empties the gathering, along with any that a crash has left behind. */
export async function* withGathering<Row, Page>(
  context: Context,
  work: (gathering: Gathering<Row>) => AsyncIterable<Page>,
): AsyncIterable<Page> {
  const own = randomUUID();
  try {
    yield* work(gatheringOf(context, own));
  } finally {
    const isLeftBehind = lt(gatheredRows.createdAt, new Date(context.now().getTime() - day));
    await context.store.delete(gatheredRows).where(or(eq(gatheredRows.gathering, own), isLeftBehind));
  }
}
