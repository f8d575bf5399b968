import { expect, onTestFinished, test } from 'vitest';
import { firstTokens } from '@/test/support/browser-session';
import { startCommand, writeConfig } from '@/test/support/console-process';
import { createTenants } from '@/test/support/groups';
import { dead } from '@/test/support/orders';

const schemas = Array.from({ length: 8 }, (_, index) => `t_${index}`);

test(
  'a replay on a group that is killed again and again keeps to its canary, and changes each row once',
  { timeout: 180_000 },
  async () => {
    const tenants = await createTenants(schemas);
    const { sql } = tenants;
    await sql.unsafe(`
    create table changes (member text, id bigint);
    create function record() returns trigger language plpgsql as $$
      begin insert into public.changes values (tg_table_schema, new.id); return new; end $$;
    -- A slow commit makes it likely that a kill leaves a batch unconfirmed.
    create function linger() returns trigger language plpgsql as $$ begin perform pg_sleep(0.02); return null; end $$`);
    for (const schema of schemas) {
      await tenants.add(schema, 30, dead);
      await sql.unsafe(`
      create trigger record before update on ${schema}.outbox for each row when (new.status = 'pending') execute function record();
      create constraint trigger linger after update on ${schema}.outbox initially deferred
        for each row when (new.status = 'pending') execute function linger()`);
    }
    const { args } = await writeConfig({ tenants: tenants.source }, { takeoverAfter: '2s' });
    let server = await startCommand(['serve', ...args]);
    onTestFinished(() => server.stop());
    const tokens = await firstTokens(server, 'operator', 'approver');
    const call = async (role, ...request) => (await server.api(tokens[role])(...request)).body;
    const changed = async () => (await sql`select from changes`).length;
    async function killAfter(rows) {
      await expect.poll(changed, { interval: 5 }).toBeGreaterThan(rows);
      server.child.kill('SIGKILL');
      server = await startCommand(['serve', ...args]);
    }

    const { id } = await call('operator', 'POST', '/operations', { source: 'tenants', kind: 'replay' });
    const read = () => call('operator', 'GET', `/operations/${id}`);
    await expect.poll(read).toMatchObject({ status: 'previewed' });
    await call('operator', 'POST', `/operations/${id}/submit`, {
      reason: 'a test',
      canary: 40,
      rowsPerSecond: 50,
    });
    await call('approver', 'POST', `/operations/${id}/approve`, {});
    await killAfter(0);
    await expect.poll(read).toMatchObject({ statusReason: expect.stringContaining('verdict on the canary') });
    expect(await changed()).toBe(40);

    for (const schema of schemas)
      await sql`update ${sql(schema)}.outbox set status = 'sent' where status = 'pending'`;
    for (const rows of [50, 110, 170]) await killAfter(rows);
    await expect.poll(read).toMatchObject({
      status: 'completed',
      counts: { selected: 240, applied: 240, skipped: 0, unknown: 0 },
    });
    expect([await changed(), (await sql`select distinct * from changes`).length]).toEqual([240, 240]);
  },
);
