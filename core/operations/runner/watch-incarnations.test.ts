import { expect, test } from 'vitest';
import { attachTenants } from '@/test/support/groups';
import { runOperation } from '@/test/support/operations';
import { dead } from '@/test/support/orders';

test('members are looked at in turn, so one whose table alone is replaced after a run is noticed', async () => {
  const schemas = Array.from({ length: 10 }, (_, n) => `t_${n}`);
  const app = await attachTenants(schemas);
  for (const schema of schemas) await app.tenants.add(schema, 2, dead);
  await runOperation(app, { source: 'tenants' });

  await app.tenants.sql.unsafe('truncate t_0.outbox, t_9.outbox');
  const noticed = async () =>
    (
      await app.storeSql`select source from operations where parent_id is not null and source_event is not null order by 1`.values()
    ).flat();
  await expect.poll(noticed).toEqual(['tenants.t_0', 'tenants.t_9']);
});
