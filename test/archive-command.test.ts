import { expect, test } from 'vitest';
import { lostChunkFindings } from '@/core/retention/archives/archive-findings';
import { runCommand, writeConfig } from './support/console-process';
import { attachOrders, runOperation } from './support/operations';
import { sentDaysAgo } from './support/orders';

test('`archive verify` names the chunks that are damaged, missing or unreadable, and records the findings', async () => {
  const app = await attachOrders();
  const { args } = await writeConfig({ orders: app.orders.source }, { store: app.system.config.store });
  const verify = (...flags) => runCommand(['archive', 'verify', ...flags, ...args]);
  const purgeTwo = async (archive = true) => {
    await app.orders.add(2, sentDaysAgo(9));
    return runOperation(app, { kind: 'purge', select: { olderThan: '7d' }, archive });
  };
  const [first] = [await purgeTwo(), await purgeTwo(), await purgeTwo()];
  // Neither of these has a chunk, and neither lacks one.
  await purgeTwo(false);
  await runOperation(app, { kind: 'restore', select: { operation: first.id } });
  expect(await verify()).toMatchObject({ code: 0, stdout: 'The archive is sound: 3 chunks.\n' });

  await app.storeSql`update archive_chunks set data = set_byte(data, 40, get_byte(data, 40) # 1) where batch_id = 1`;
  await app.storeSql`delete from archive_chunks where batch_id = 2`;
  await app.storeSql`update archive_chunks set object_name = 'in-a-bucket' where batch_id = 3`;

  expect(await verify('orders')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(
      `orders: chunk 1 of operation ${first.id} is damaged. It held 2 rows: ids 1, 2.`,
    ),
  });
  expect(JSON.parse((await verify('--json')).stdout)).toMatchObject({
    chunks: 3,
    sound: 0,
    lost: [
      { problem: 'damaged', ids: ['1', '2'] },
      { problem: 'missing', ids: ['3', '4'] },
    ],
    unchecked: [{ object: 'in-a-bucket' }],
  });
  expect(await lostChunkFindings(app.system, ['orders'])).toMatchObject([
    { message: expect.stringContaining('4 rows') },
  ]);
  expect(await verify('odrers')).toMatchObject({ code: 1, stderr: 'There is no source named odrers.\n' });
});
