import { expect, test } from 'vitest';
import { createContexts } from '@/test/support/context';
import { listAudit } from './list-audit';
import { recordAuditAlone } from './record-audit';
import { verifyAudit } from './verify-audit';

test('the chain verifies with or without the texts beside it, but not with one that is altered', async () => {
  const { operator, admin, storeSql } = await createContexts({});
  await recordAuditAlone(operator, {
    action: 'hold.placed',
    reason: 'A dispute',
    detail: { aggregate: 'cust-7', hold: 1 },
  });
  const read = async () => (await listAudit(admin, { action: 'hold' })).items[0];
  expect(await read()).toMatchObject({ reason: 'A dispute', detail: { aggregate: 'cust-7', hold: 1 } });
  expect(JSON.stringify(await storeSql`table audit_entries`)).not.toMatch(/dispute|cust-7/);

  await storeSql`update audit_texts set value = '"Another reason"' where field = 'reason'`;
  expect((await verifyAudit(admin, {})).broken.problem).toContain('that text was altered');

  await storeSql`delete from audit_texts where field = 'reason'`;
  expect((await verifyAudit(admin, {})).broken).toBeNull();
  expect(await read()).toMatchObject({ reason: '[erased]', detail: { aggregate: 'cust-7' } });
});
