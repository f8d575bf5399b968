import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { floodGate } from './floods';

test('a caller who floods a path and is being refused gets no further, while other callers and paths do', async () => {
  const gate = floodGate();
  const passed = [];
  const server = createServer((request, response) =>
    gate(request, response, request.url, {
      pass: () => passed.push(response),
      refuse: () => response.writeHead(429).end(),
    }),
  ).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const ask = (path, authorization) =>
    fetch(`http://127.0.0.1:${server.address().port}${path}`, { headers: { authorization } }).then(
      ({ status }) => status,
      () => 'cut',
    );

  const flood = Array.from({ length: 12 }, () => ask('/a', 'one'));
  await expect.poll(() => passed.length).toBe(12);
  passed[0].writeHead(429).end();
  await Promise.race(flood);
  expect(await ask('/a', 'one')).toBe(429);
  expect(passed).toHaveLength(12);

  void [ask('/a', 'two'), ask('/b', 'one')];
  await expect.poll(() => passed.length).toBe(14);
  for (const response of passed.slice(1)) response.end();
  await Promise.all(flood);
  void ask('/a', 'one');
  await expect.poll(() => passed.length).toBe(15);
});
