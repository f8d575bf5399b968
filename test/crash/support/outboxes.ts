import { setTimeout as sleep } from 'node:timers/promises';
import { ordersMapping, ordersTable } from '@/test/support/orders';

const revived = ["status = 'pending'", 'attempt_count = 0'];
const deadTable = (name) => ({
  ...ordersMapping.states,
  dead: { table: `${name}.dead`, where: 'replayed_at is null' },
});

/** One source for each way to change rows, in a schema of its own. `home` has the rows that are selected. */
export const outboxes = {
  by_set: { home: 'outbox' },
  by_move: {
    home: 'dead',
    inserts: true,
    states: deadTable('by_move'),
    replay: { move: { values: revived } },
  },
  by_copy: {
    home: 'dead',
    inserts: true,
    states: deadTable('by_copy'),
    replay: { copy: { values: revived, omit: ['id'], set: ['replayed_at = now()'] } },
  },
  by_call: { home: 'outbox', replay: { call: 'by_call.revive(id)' } },
  by_purge: { home: 'outbox', purges: true },
};
export const names = Object.keys(outboxes);
export const homeOf = (name) => `${name}.${outboxes[name].home}`;
export const inEach = (statement) => names.map(statement).join(';\n');

export function sourcesAt(url, allow) {
  return Object.fromEntries(
    names.map((name) => {
      const { states = ordersMapping.states, replay = ordersMapping.replay } = outboxes[name];
      const table = `${name}.outbox`;
      return [name, { ...ordersMapping, url, table, states, replay, allow, pace: { maxDeadShare: 1 } }];
    }),
  );
}

/** `changes` is the ground truth: a trigger writes it, so it commits, rolls back and crashes with each change. */
export const schema = `
  create table changes (source text, relation text, verb text, by_console boolean, id text, message_id text, image jsonb);
  create function log_change() returns trigger language plpgsql as $$
  declare
    was record := coalesce(old, new);
  begin
    insert into public.changes values (tg_table_schema, tg_table_name, tg_op,
      current_setting('application_name') = 'outbox-console', was.id, was.message_id,
      jsonb_build_object('id', was.id::text, 'message_id', was.message_id::text, 'status', was.status,
        'attempt_count', was.attempt_count::text, 'payload', was.payload::text, 'headers', was.headers::text,
        'last_error', was.last_error, 'occurred_at', was.occurred_at::text, 'published_at', was.published_at::text));
    return null;
  end $$;
  ${inEach(
    (name) => `
      create schema ${name};
      set search_path = ${name};
      ${ordersTable}
      alter table outbox alter id restart with 1000000;
      create table dead (like outbox including all, replayed_at timestamptz);
      create trigger log after insert or update or delete on outbox for each row execute function public.log_change();
      create trigger log after insert or update or delete on dead for each row execute function public.log_change();
      reset search_path`,
  )};
  create function by_call.revive(bigint) returns void language sql as $$
    update by_call.outbox set ${revived} where id = $1 $$;`;

/** Rows with these ids that the source's operation would select: dead ones, or old sent ones. */
export function addRows(name, first, last) {
  const [status, publishedAt] = outboxes[name].purges
    ? ['sent', "now() - interval '9 days'"]
    : ['dead', null];
  return `insert into ${homeOf(name)} (id, aggregate_id, payload, occurred_at, published_at, status, attempt_count, last_error)
    select n, n, ('{ "n":  ' || n || '.10 }')::json, now() - interval '10 days', ${publishedAt}, '${status}', 5, 'timed out'
    from generate_series(${first}, ${last}) n`;
}

/** Every 13th row is too young to be selected. The last ten, added after the dry run, are old enough. */
export function seed(rows) {
  const age = (name) =>
    `update ${homeOf(name)} set occurred_at = now(), published_at = published_at + interval '9 days' where id % 13 = 0`;
  return {
    before: `${inEach((name) => `delete from ${name}.outbox; delete from ${name}.dead; ${addRows(name, 1, rows)}; ${age(name)}`)};
      delete from changes`,
    after: inEach((name) => addRows(name, 900_000_001, 900_000_010)),
    selected: Array.from({ length: rows }, (_, index) => index + 1)
      .filter((id) => id % 13 !== 0)
      .map(String),
  };
}

/**
 * A producer and a relay on each outbox. A tenth of what the relay takes dies, and so looks as if it had never been
 * replayed. It takes only rows that meet `takes`.
 */
export function startRelay(sql, takes) {
  let running = true;
  const relay = { takes, stop: () => ((running = false), loop) };
  const loop = (async () => {
    for (; running; await sleep(100)) {
      const round = inEach(
        (name) => `
          insert into ${name}.outbox default values;
          update ${name}.outbox
          set status = case when id % 10 = 0 then 'dead' else 'sent' end, attempt_count = 5,
            published_at = case when id % 10 <> 0 then now() end
          where id in (select id from ${name}.outbox where status = 'pending' and (${relay.takes}) for update skip locked)`,
      );
      // Its server is stopped at times. Any other error is a mistake in the test.
      await sql.unsafe(round).catch((error) => {
        if (/^(22|23|42)/.test(error.code)) throw error;
      });
    }
  })();
  return relay;
}
