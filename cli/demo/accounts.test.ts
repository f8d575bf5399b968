import { expect, test } from 'vitest';
import { checkPassword } from '@/core/access/check-password';
import { createContexts } from '@/test/support/context';
import { prepareAccounts } from './accounts';

test('a restart of the demo changes its passwords, and keeps everyone signed in', async () => {
  const { system, storeSql } = await createContexts({});
  const [{ email, password }] = await prepareAccounts(system);
  await storeSql`
    insert into sessions (id, user_id, token, expires_at)
    select 'one', id, 'token', now() + interval '1 day' from users where email = ${email}`;

  await prepareAccounts(system);
  expect(await storeSql`table sessions`).toHaveLength(1);
  expect(await checkPassword(system, email, password)).toBeUndefined();
});
