import { expect, onTestFinished, test } from 'vitest';
import { listAudit } from '@/core/audit/list-audit';
import { issueToken } from '@/core/access/tokens';
import { setRuntime } from '@/server/runtime';
import { createContexts } from '@/test/support/context';
import { limitRequestRate } from './request-rate';
import { route } from './route';

test('a caller past the rate is told when to come back, and others are not held up', async () => {
  const { system, viewer, operator, advance } = await createContexts({});
  setRuntime({ context: system, requestRate: limitRequestRate(2, system.now) });
  onTestFinished(() => setRuntime(undefined));
  async function callerFor({ actor }) {
    const { secret } = await issueToken(system, actor, {
      name: 'test',
      role: 'viewer',
      sources: null,
      expiresIn: '1d',
    });
    const request = new Request('http://127.0.0.1/api/v1/audit', {
      headers: { authorization: `Bearer ${secret}` },
    });
    return () => route(listAudit)(request, { params: Promise.resolve({}) });
  }
  const [busy, other] = [await callerFor(viewer), await callerFor(operator)];

  expect([(await busy()).status, (await busy()).status]).toEqual([200, 200]);
  const refused = await busy();
  expect([refused.status, (await refused.json()).error.code]).toEqual([429, 'too-many-requests']);
  expect((await other()).status).toBe(200);
  advance(Number(refused.headers.get('retry-after')) * 1000);
  expect((await busy()).status).toBe(200);
});
