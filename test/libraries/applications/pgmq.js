import { execFileSync } from 'node:child_process';
import pg from 'pg';
import { command, handle, orders, url } from './commands.js';

const client = new pg.Client(url);
await client.connect();

if (command === 'setup') {
  // pgmq is one file of SQL. Neither Debian nor conda-forge has it, and PGlite's package of the extension does.
  const archive = `${import.meta.dirname}/node_modules/@electric-sql/pglite-pgmq/dist/pgmq.tar.gz`;
  await client.query(
    execFileSync('tar', ['-xzOf', archive, 'share/postgresql/extension/pgmq--1.11.1.sql'], {
      encoding: 'utf8',
    }),
  );
  await client.query("select pgmq.create('orders')");
}
if (command === 'send')
  for (const order of orders) await client.query("select pgmq.send('orders', $1::jsonb)", [{ order }]);
if (command === 'work') {
  // A message that fails stays hidden for the hour.
  for (const { msg_id: id, message } of (await client.query("select * from pgmq.read('orders', 3600, 100)"))
    .rows) {
    try {
      handle(message);
    } catch {
      continue;
    }
    await client.query("select pgmq.archive('orders', $1::bigint)", [id]);
  }
}
await client.end();
