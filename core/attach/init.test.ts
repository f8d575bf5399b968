import postgres from 'postgres';
import { describe, expect, test } from 'vitest';
import { figuresOf, init, sourcesOf, uncomment } from '@/test/support/attach';
import { createDatabase } from '@/test/support/database';
import { hidePasswords } from './hide-passwords';

const plainTable = (name) => `
  create table ${name} (id serial primary key, payload jsonb, status text not null, created_at timestamptz not null default now());
  insert into ${name} (status) values ('pending'), ('dead'), ('dead');`;
const plainFigures = { pending: 1, dead: 2, hours: 0 };

describe('names', () => {
  test('the config works whatever the names hold', async () => {
    const tables = [
      'public."outbox: #1"',
      '"${HOME} $${HOME}"."it\'s ""the"" outbox"',
      '"line\nbreak: [x"."outbox\n- y"',
      '"送信"."outbox ✉"',
      '"select"."Outbox"',
      '"a.b".outbox',
      '"a b".outbox',
      '"$1 --"."outbox?"',
    ];
    const schemas = tables.slice(1).map((name) => `create schema ${/^"[^"]*"/.exec(name)[0]};`);
    const { url } = await createDatabase([...schemas, ...tables.map(plainTable)].join(''));
    const printed = await init(url);
    for (const sources of [sourcesOf(printed), sourcesOf(uncomment(printed))]) {
      expect(
        Object.values(sources)
          .map(({ table }) => table)
          .sort(),
      ).toEqual([...tables].sort());
      for (const source of Object.values(sources)) expect(await figuresOf(source)).toEqual(plainFigures);
    }
  });

  test.each(['123', 'true', 'null', '__proto__', '!!!', '~'])(
    'a table named %s gets a usable source name',
    async (name) => {
      const { url } = await sharedDatabase;
      const sources = sourcesOf(await init(url, name));
      expect(await Promise.all(Object.values(sources).map(figuresOf))).toEqual([plainFigures]);
    },
  );

  test('--table takes a name as it is stored or as SQL writes it', async () => {
    const { url } = await sharedDatabase;
    for (const name of ['Mail.ToSend', '"Mail"."ToSend"', 'ToSend', '"ToSend"'])
      expect(Object.values(sourcesOf(await init(url, name)))).toMatchObject([{ table: '"Mail"."ToSend"' }]);
    expect(Object.keys(sourcesOf(await init(url, 'ONE.Jobs', 'two.jobs', 'one.jobs')))).toEqual([
      'one-jobs',
      'two-jobs',
    ]);
  });

  test('--table takes a view, and says which name is wrong or ambiguous', async () => {
    const { url } = await sharedDatabase;
    expect(await figuresOf(sourcesOf(await init(url, 'job_view')).job_view)).toEqual(plainFigures);
    await expect(init(url, 'jobs')).rejects.toThrow('jobs could mean one.jobs and two.jobs');
    await expect(init(url, 'x"; drop table y')).rejects.toThrow('no table or view named x"; drop table y');
  });

  test('a database with no outbox says what to do', async () => {
    const { url } = await createDatabase(plainTable('orders'));
    await expect(init(url)).rejects.toThrow('--table NAME');
  });

  const sharedDatabase = createDatabase(`create schema "Mail"; create schema one; create schema two;
    ${['"123"', '"true"', '"null"', '"__proto__"', '"!!!"', '"~"', '"Mail"."ToSend"', 'one.jobs', 'two.jobs'].map(plainTable).join('')}
    create view job_view as table one.jobs;`);
});

describe('passwords', () => {
  test.each([
    ['postgres://app:s3cret@db/shop', 'postgres://app:${OUTBOX_PASSWORD}@db/shop'],
    ['postgresql://app@corp:s3:c@r%40et$&@db:5432', 'postgresql://app@corp:${OUTBOX_PASSWORD}@db:5432'],
    ['postgres://:s3cret@[::1]:5432/shop', 'postgres://:${OUTBOX_PASSWORD}@[::1]:5432/shop'],
    ['postgres://db/shop?password=s3?cret&user=a', 'postgres://db/shop?password=${OUTBOX_PASSWORD}&user=a'],
    ['postgres://db/shop?a=b&Pass%77ord=s3cret', 'postgres://db/shop?a=b&Pass%77ord=${OUTBOX_PASSWORD}'],
    ['postgres://db/shop?sslpassword=s3cret', 'postgres://db/shop?sslpassword=${OUTBOX_SSL_PASSWORD}'],
    [
      'jdbc:postgresql://db/shop?user=a&PWD=s3cret',
      'jdbc:postgresql://db/shop?user=a&PWD=${OUTBOX_PASSWORD}',
    ],
    ['postgres://db/shop?SSL+Password=s3cret', 'postgres://db/shop?SSL+Password=${OUTBOX_SSL_PASSWORD}'],
    [
      'postgres://db/shop?sslkey=a.key&app.key=s3cret',
      'postgres://db/shop?sslkey=a.key&app.key=${OUTBOX_APP_KEY}',
    ],
    ['postgres://app@db:5432/shop?application_name=a@b', 'postgres://app@db:5432/shop?application_name=a@b'],
  ])('%s', (url, hidden) => expect(hidePasswords(url).url).toBe(hidden));

  test('the printed config connects once the variable is set', async () => {
    const { url } = await createDatabase(plainTable('outbox'));
    const withPassword = url.replace('@', ':s3%40cret@');
    const printed = await init(withPassword);
    expect(printed).not.toContain('cret');
    expect(() => sourcesOf(printed)).toThrow('OUTBOX_PASSWORD is not set');
    const { outbox } = sourcesOf(printed, { OUTBOX_PASSWORD: 's3%40cret' });
    expect(outbox.url).toBe(withPassword);
    expect(await figuresOf(outbox)).toEqual(plainFigures);
  });

  test("so does one that was printed for an application's own connection string", async () => {
    const { hostname, port, pathname } = new URL((await createDatabase(plainTable('outbox'))).url);
    for (const pasted of [
      `jdbc:postgresql://${hostname}:${port}${pathname}?user=postgres&password=s3cret&stringtype=unspecified`,
      `host=${hostname} port=${port} dbname=${pathname.slice(1)} user=postgres password='s3cret'`,
    ]) {
      const printed = await init(pasted);
      expect(printed).not.toContain('s3cret');
      expect(await figuresOf(sourcesOf(printed, { OUTBOX_PASSWORD: 's3cret' }).outbox)).toEqual(plainFigures);
    }
  });

  test.each([
    'mysql://app:s3cret@127.0.0.1/shop',
    'postgres://app:s3cret/x@127.0.0.1/shop',
    'postgres://app:s3cret?a=b@127.0.0.1/shop',
  ])('the error for %s does not repeat it', async (url) => {
    const { message } = await init(url).catch((error) => error);
    expect(message).toMatch(/URL/);
    expect(message).not.toContain('s3cret');
  });
});

describe('a role that may not read everything', () => {
  test('what it cannot read is left out, with the grant that would bring it in', async () => {
    const database =
      await createDatabase(`create schema closed; create table outbox_dlq (id int primary key, payload jsonb);
      create table outbox (id serial primary key, payload jsonb, created_at timestamptz); ${plainTable('closed.outbox')}`);
    const url = await database.roleUrl('select on outbox');
    const printed = await init(url);
    expect(Object.keys(sourcesOf(printed))).toEqual(['outbox']);
    expect(sourcesOf(printed).outbox.unavailable.dead).toContain('GRANT SELECT ON public.outbox_dlq');

    const comments = [...printed.matchAll(/^ *## (.*)/gm)].map(([, line]) => line);
    const advice = [...comments, ...sourcesOf(printed).outbox.assumptions].join(' ');
    await database.sql.unsafe(advice.match(/GRANT (USAGE|SELECT) [^;]+;/g).join(''));
    const sources = sourcesOf(await init(url));
    expect(await figuresOf(sources['closed-outbox'])).toEqual(plainFigures);
    expect(await figuresOf(sources.outbox)).toEqual({ pending: 0, dead: 0 });
  });

  test('rows that a policy hides are not counted as none', async () => {
    const database = await createDatabase(
      `${plainTable('outbox')} alter table outbox alter status set default 'pending', enable row level security`,
    );
    const printed = await init(await database.roleUrl('select on outbox'));
    expect(printed).toContain('Row-level security hides rows');
    await expect(figuresOf(sourcesOf(uncomment(printed)).outbox)).rejects.toThrow('row-level security');
  });

  test('a locked table is left out, and the others are mapped', async () => {
    const { url } = await createDatabase(plainTable('outbox') + plainTable('mail_outbox'));
    const locker = postgres(url, { max: 1 });
    await locker.unsafe('begin; lock mail_outbox');
    const printed = await init(url).finally(() => locker.end());
    expect(Object.keys(sourcesOf(printed))).toEqual(['outbox']);
    expect(printed.replaceAll('\n## ', ' ')).toContain(
      'public.mail_outbox is left out, because reading it failed: Another transaction holds a lock that is needed (canceling statement due to lock timeout).',
    );
  });
});

test('a published table with no marks is read from the WAL, and replayed by a move', async () => {
  const { url } =
    await createDatabase(`create table outbox (id serial primary key, body jsonb, created_at timestamptz);
    create publication relay for table outbox`);
  expect(sourcesOf(uncomment(await init(url))).outbox).toMatchObject({
    states: {},
    relay: { reads: 'wal' },
    replay: { move: {} },
  });
});
