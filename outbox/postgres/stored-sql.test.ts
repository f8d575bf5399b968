import { expect, test } from 'vitest';
import { render } from './sql';
import { storedBounds, storedName } from './stored-sql';

test.each(['public.outbox', '"My ""Shop"""."a.b; --"'])('%s is a name', (name) => {
  expect(render(storedName(name)).text).toBe(name);
});

test.each(['outbox', 'public.outbox, public.other', 'public."a" cascade --"', '(select 1) a.b'])(
  '%s is refused',
  (name) => expect(() => storedName(name)).toThrow('the name of a table that the console did not write'),
);

test('bounds are two times, and nothing else', () => {
  expect(storedBounds("FOR VALUES FROM (MINVALUE) TO ('2020-01-01 00:00:00+05:30')").from).toBeUndefined();
  expect(() => storedBounds("FOR VALUES FROM (now()) TO ('2020-01-01')")).toThrow('did not write');
  expect(() => storedBounds("FOR VALUES FROM ('2019-01-01' || 'x') TO ('2020-01-01')")).toThrow(
    'did not write',
  );
});
