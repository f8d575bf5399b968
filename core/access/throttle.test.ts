import { expect, test } from 'vitest';
import { minute } from '@/contract/duration';
import { createContexts } from '@/test/support/context';
import { countAttempt } from './throttle';

test('an address that tries many accounts is stopped, spends no more of theirs, and is let back in time', async () => {
  const { system, advance } = await createContexts({});
  const attempt = (address, account) =>
    countAttempt(system, [
      { kind: 'address', name: address },
      { kind: 'account', name: account },
    ]);
  for (let n = 0; n < 100; n += 1) expect(await attempt('192.0.2.1', `${n}@example.com`)).toBeUndefined();
  for (let n = 0; n < 12; n += 1) expect(await attempt('192.0.2.1', 'owner@example.com')).toBeGreaterThan(0);
  expect(await attempt('192.0.2.2', 'owner@example.com')).toBeUndefined();
  advance(15 * minute);
  expect(await attempt('192.0.2.1', 'owner@example.com')).toBeUndefined();
});
