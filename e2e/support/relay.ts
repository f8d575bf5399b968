import { setTimeout as sleep } from 'node:timers/promises';

/** Delivers the pending rows of an orders table into a table `inbox`. An OrderPoisoned row dies again. */
export async function startRelay({ sql }) {
  await sql`create table inbox (outbox_id bigint)`;
  let running = true;
  const loop = (async () => {
    while (running) {
      await sql`
        with taken as (
          select id, event_type = 'OrderPoisoned' as poisoned from outbox
          where status = 'pending' order by id limit 100 for update skip locked
        ), delivered as (insert into inbox select id from taken where not poisoned)
        update outbox set
          status = case when poisoned then 'dead' else 'sent' end,
          published_at = case when not poisoned then now() end,
          last_error = case when poisoned then 'SchemaException: field total is missing' end,
          attempt_count = attempt_count + 1
        from taken where taken.id = outbox.id`;
      await sleep(100);
    }
  })();
  return {
    delivered: async () => (await sql`select outbox_id::int from inbox order by 1`.values()).flat(),
    stop: () => ((running = false), loop),
  };
}
