import { sql } from 'drizzle-orm';
import type { GlanceQuestion, GlanceResult } from '@/outbox/health';
import type { Connection } from '@/outbox/postgres/connection';
import { preferIndexes } from './access-paths';
import type { GlanceQueries } from './glance-query';

export interface PostgresGlanceQuestion extends GlanceQueries {
  searchPath: string | null;
}

/** A locked table costs the others only this long. Its own full reading waits longer, and names the holder. */
const lockMs = 50;

// One query cannot do it: each member's names resolve in its own schema, and its failure must be its own.
// Each block is rolled back, so that no table stays locked while the others are read.
const loop = sql.raw(`do $$
declare
  input constant json := current_setting('outbox_console.glances');
  deadline constant timestamptz := clock_timestamp() + (input ->> 'ms')::float8 * interval '1 millisecond';
  question record;
  started timestamptz;
  answer json;
  failure text;
  results json[] := '{}';
begin
  for question in select * from json_to_recordset(input -> 'questions')
    as ("whenEmpty" text, query text, "searchPath" text) loop
    started := clock_timestamp();
    answer := null;
    begin
      perform set_config('search_path', coalesce(question."searchPath", current_setting('search_path')), true);
      if question."whenEmpty" is not null then execute question."whenEmpty" into answer; end if;
      if answer is null then execute question.query into answer; end if;
      raise sqlstate 'OC000';
    exception when query_canceled or others then
      failure := sqlstate;
    end;
    results := array_append(results, json_build_object('glance', answer, 'costMs',
      case when failure = '55P03' then 0 else date_part('epoch', clock_timestamp() - started) * 1000 end));
    exit when failure = '57014' or clock_timestamp() > deadline;
  end loop;
  perform set_config('outbox_console.glances', array_to_json(results)::text, true);
end $$`);

export function readGlances(
  connection: Connection,
  questions: GlanceQuestion[],
  statementMs: number,
): Promise<GlanceResult[]> {
  return connection.read(
    async (transaction) => {
      if (questions.length === 0) return [];
      const input = JSON.stringify({ ms: statementMs / 4, questions });
      await preferIndexes(transaction);
      await transaction.rows(sql`select set_config('outbox_console.glances', ${input}::text, true) is null`);
      await transaction.rows(loop);
      const [row] = await transaction.rows<{ results: GlanceResult[] }>(
        sql`select current_setting('outbox_console.glances')::json as results`,
      );
      return row?.results ?? [];
    },
    { statementMs, lockMs },
  );
}
