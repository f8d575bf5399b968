import postgres from 'postgres';
import { parse } from 'yaml';
import { uncomment } from '@/test/support/attach';
import { createDatabase } from '@/test/support/database';
import { expectAccessible } from './support/accessibility';
import { expect, test } from './support/test';

test('someone who started with a URL sees the guesses, and leaves with a config and grants that work', async ({
  launch,
  open,
}) => {
  const database = await createDatabase(`create table outbox (
      id serial primary key, payload jsonb, status text not null, attempts int not null default 0, created_at timestamp not null default now());
    insert into outbox (status) values ('pending'), ('failed'), ('failed'), ('sent')`);
  const url = await database.roleUrl('select on outbox');
  const relay = postgres(url, { max: 1 });
  await relay.unsafe("select * from outbox where status = 'pending' order by id limit 10");
  const app = await launch(url.replace('@', ':s3cret@')).finally(() => relay.end());

  const page = await open(app, 'admin');
  await expect(page.getByRole('listitem', { name: 'outbox' })).toContainText('2 (rests on an open question)');
  await expectAccessible(page, 'overview-without-config');
  const question = "Does the relay try rows that are 'failed' again?";
  expect(await app.call('admin', 'GET', '/sources/outbox')).toMatchObject({
    dead: { value: 2, openQuestions: [question] },
    oldestAgeSeconds: { openQuestions: [question, 'Does the application write its times in UTC?'] },
  });

  await page.getByRole('link', { name: 'Review the setup' }).click();
  const card = page.getByRole('region', { name: 'outbox' });
  await expect(card).toContainText(question);
  await expect(card).toContainText("Deadstatus = 'failed'");
  await expect(card.getByRole('group', { name: 'option' })).toContainText(
    '--relay-query "select * from outbox',
  );
  await expectAccessible(page, 'setup');
  const config = await page.getByRole('group', { name: 'config' }).textContent();
  expect(config).not.toContain('s3cret');
  await database.sql.unsafe(await page.getByRole('group', { name: 'grants' }).textContent());

  await card.getByRole('link', { name: 'outbox' }).click();
  await expect(page.getByRole('region', { name: 'Open questions' })).toContainText(
    'Affects the backlog and the dead count.',
  );
  await expect(page.getByRole('region', { name: 'Figures' })).toContainText('Rests on 1 open question');
  await expectAccessible(page, 'open-questions');

  const { outbox } = parse(uncomment(config)).sources;
  const configured = await launch({ outbox: { ...outbox, url, openQuestions: [] } });
  const { checks } = await configured.call('admin', 'GET', '/sources/outbox/doctor');
  expect(
    checks.filter(({ code, severity }) => severity === 'error' || (code === 'grants' && severity !== 'ok')),
  ).toEqual([]);
  expect((await configured.call('admin', 'GET', '/sources/outbox')).dead.openQuestions).toBeUndefined();
  await expect(
    (await open(configured, 'admin', '/setup')).getByText('This console runs from a config'),
  ).toBeVisible();
});
