import { expect, test } from 'vitest';
import { runCommand, writeConfig } from '@/test/support/console-process';
import { createOrders } from '@/test/support/orders';

test('`user add` and `user change` give, keep and remove roles on single sources', async () => {
  const { source } = await createOrders();
  const { args } = await writeConfig({ orders: source, payments: source });
  async function user(verb, options) {
    const { stdout, stderr } = await runCommand([
      'user',
      verb,
      'a@example.com',
      ...options.split(' '),
      ...args,
    ]);
    return (stdout + stderr).replace(/\s+/g, ' ').trim();
  }
  expect(await user('add', '--role viewer --source-roles payments:approver')).toContain(
    'such as payments=approver',
  );
  await user('add', '--role viewer --source-roles payments=approver orders=operator');
  expect(await user('change', '--sources orders')).toBe(
    'viewer invited a@example.com (orders) operator on orders, approver on payments',
  );
  expect(await user('change', '--role operator --all-sources --no-source-roles')).toBe(
    'operator invited a@example.com',
  );
});
