import type { Sql } from 'postgres';
import type { Service } from '@/demo/schema';

type Figure = 'backlog' | 'dead' | 'oldestAgeSeconds' | `${'in' | 'out' | 'retries'}PerSecond`;
type Latency = `latencyP${50 | 95 | 99}Seconds`;
export type PastReading = { at: Date } & Record<Figure, number> & Record<Latency, number | null>;

/** The readings that the sampler would have taken at each of these times, which must be in ascending order. */
export function pastReadings(sql: Sql, service: Service, times: Date[]): Promise<PastReading[]> {
  // A subquery, so that the array is parsed once and not for each row.
  const edges = sql`(select ${times.map((time) => time.toISOString())}::text[]::timestamptz[])`;
  // Reading n is the first to see what happened in bucket n - 1. A row dies at its last attempt.
  return sql<PastReading[]>`
    with events as (
      select occurred_at, status, attempt_count,
        extract(epoch from published_at - occurred_at)::float8 as latency,
        1 + width_bucket(occurred_at, ${edges}) as arrived,
        1 + width_bucket(case status when 'dead' then next_attempt_at else published_at end, ${edges}) as ended
      from ${sql(service)}.outbox),
    arrivals as (select arrived as n, count(*) as written from events group by 1),
    endings as (
      select ended as n, count(latency) as sent, count(*) filter (where status = 'dead') as died,
        sum(attempt_count - 1) as retries,
        percentile_cont(array[0.5, 0.95, 0.99]) within group (order by latency) as latencies
      from events group by 1),
    waiting as (
      select n, count(*) as backlog, min(occurred_at) as oldest
      from events, generate_series(arrived, coalesce(ended - 1, ${times.length}::int)) n group by 1),
    readings as (
      select at, n, extract(epoch from at - lag(at) over (order by n))::float8 as seconds
      from unnest(${edges}) with ordinality as reading(at, n))
    select at, coalesce(backlog, 0)::int as backlog,
      coalesce(sum(died) over (order by n), 0)::int as dead,
      coalesce(extract(epoch from at - oldest), 0)::float8 as "oldestAgeSeconds",
      coalesce(written / seconds, 0) as "inPerSecond",
      coalesce(sent / seconds, 0) as "outPerSecond",
      coalesce(retries / seconds, 0) as "retriesPerSecond",
      latencies[1] as "latencyP50Seconds", latencies[2] as "latencyP95Seconds", latencies[3] as "latencyP99Seconds"
    from readings left join arrivals using (n) left join endings using (n) left join waiting using (n)
    order by n`;
}
