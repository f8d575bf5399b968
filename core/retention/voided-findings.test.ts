import { expect, test } from 'vitest';
import { getSource } from '@/core/health/get-source';
import { approveRetention, attachOrders } from '@/test/support/operations';
import { listRetention } from './list-retention';

/** A console with an approved policy, restarted as if an upgrade had made this correction to the source's preset. */
async function afterCorrection(correction) {
  const before = await attachOrders({ retention: { keep: '7d' } });
  await approveRetention(before);
  const { source } = before.orders;
  const after = await before.restart({ orders: { ...source, states: { ...source.states, ...correction } } });
  Object.assign(after.system.sources.get('orders').settings, {
    preset: 'corrected',
    underEarlierPresets: [before.system.sources.get('orders').settings],
  });
  async function read() {
    const { findings } = await getSource(after.viewer, { name: 'orders' });
    const [{ policy }] = (await listRetention(after.viewer, {})).items;
    return [policy.status, findings.filter(({ code }) => code === 'approval-voided').length];
  }
  return { ...after, read };
}

test('a policy outlives a correction of rows that it does not purge', async () => {
  const { read } = await afterCorrection({ dead: "status = 'abandoned'" });
  expect(await read()).toEqual(['active', 0]);
});

test('a correction of the rows that a policy purges voids it, with a finding until it is approved again', async () => {
  const after = await afterCorrection({ sent: "status = 'published'" });
  expect(await after.read()).toEqual(['awaitingApproval', 1]);
  await approveRetention(after);
  expect(await after.read()).toEqual(['active', 0]);
});
