export const yearly = {
  writable: true,
  table: 'events',
  columns: { createdAt: 'at', type: 'type', payload: 'payload' },
  // The table's name is in the mapping, as people write it.
  states: { pending: 'not events.done', sent: 'events.done' },
  replay: { set: 'done = false' },
  purge: { dropPartitions: true },
};

export const purgeByAge = { kind: 'purge', select: { olderThan: '7d' } };

/** A table with so many sent rows in each of 2020 and 2021, whose ids start with the year, and one from today. */
export function yearlySchema({ rows = 3, withDefault = false } = {}) {
  return `create table if not exists events (id int, at timestamptz, done boolean not null default true, type text default 'Placed',
      payload json default '{ "n":  1.10 }', primary key (id, at)) partition by range (at);
    create table y2020 partition of events for values from ('2020-01-01') to ('2021-01-01');
    create table y2021 partition of events for values from ('2021-01-01') to ('2022-01-01');
    create table later partition of events ${withDefault ? 'default' : "for values from ('2022-01-01') to (maxvalue)"};
    insert into events (id, at) select year * 10000 + n, make_date(year, 6, 1)
      from generate_series(2020, 2021) year, generate_series(1, ${rows}) n;
    insert into events (id, at) values (99999999, now());`;
}

/** Each table that is or was a partition, as `name`, `name detached` or `name pending`, with its check constraints. */
export async function tablesIn(sql) {
  const tables = await sql`
    select concat_ws(' ', relname, case when not relispartition then 'detached' end,
      (select 'pending' from pg_inherits i where inhrelid = c.oid and to_jsonb(i) @> '{"inhdetachpending": true}'),
      (select string_agg(conname, ' ') from pg_constraint where conrelid = c.oid and contype = 'c')) as line
    from pg_class c where relkind = 'r' and relname ~ '^(y20|later)' order by relname`;
  return tables.map(({ line }) => line);
}
