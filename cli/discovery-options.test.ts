import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { printConfig } from '@/core/attach/print-config';
import { createDatabase } from '@/test/support/database';
import { discover } from './discovery-options';

test("a terminal is asked for a parameter's value until it gives one", async () => {
  const { url } = await createDatabase('create table outbox (id int primary key, payload text, status text)');
  const terminal = Object.assign(new PassThrough(), { isTTY: true });
  const answers = ['', ' new '];
  onTestFinished(() => vi.restoreAllMocks());
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(terminal);
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => {
    if (text.includes('in status = $1')) setImmediate(() => terminal.write(`${answers.shift()}\n`));
    return true;
  });

  const discovery = await discover(url, { relayQuery: 'select * from outbox where status = $1' });
  expect(printConfig(discovery)).toContain("pending: status = 'new'");
});
