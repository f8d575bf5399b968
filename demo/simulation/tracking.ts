import type { Sql } from 'postgres';

const weeks = 6;
const rowsPerWeek = 5000;

/** A service that has been switched off, and whose outbox nobody ever purged. It has a partition for each week. */
export function seedTracking(pool: Sql): Promise<void> {
  return pool.begin(async (sql) => {
    const [made] = await sql`select from pg_namespace where nspname = 'tracking'`;
    if (made) return;
    await sql.unsafe(`
      create schema tracking;
      create table tracking.outbox (
        id           bigint generated always as identity,
        event_type   text not null default 'ParcelScanned',
        payload      jsonb not null,
        occurred_at  timestamptz not null,
        published_at timestamptz,
        primary key (id, occurred_at)
      ) partition by range (occurred_at);
      create index on tracking.outbox (occurred_at, id) where published_at is null;
      create index on tracking.outbox (published_at, id) where published_at is not null;

      do $$ declare starts timestamptz; begin
        for ago in reverse ${weeks}..1 loop
          starts := date_trunc('week', now()) - ago * interval '1 week';
          execute format('create table tracking.%I partition of tracking.outbox for values from (%L) to (%L)',
            to_char(starts, '"outbox_"YYYY_MM_DD'), starts, starts + interval '1 week');
          insert into tracking.outbox (payload, occurred_at, published_at)
          select jsonb_build_object('parcelId', gen_random_uuid(), 'depot', 1 + n % 12), at, at + interval '0.2 seconds'
          from generate_series(0, ${rowsPerWeek} - 1) n, lateral (select starts + n * interval '6 days' / ${rowsPerWeek} as at) times;
        end loop;
        execute format('create table tracking.outbox_latest partition of tracking.outbox for values from (%L) to (maxvalue)',
          starts + interval '1 week');
      end $$;
      analyze tracking.outbox`);
  });
}
