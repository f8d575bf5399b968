import { isDeepStrictEqual } from 'node:util';
import { sql } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { Transaction } from '@/outbox/postgres/connection';
import { listOf } from '@/outbox/postgres/discovery/inference';
import type { Profile } from '@/outbox/postgres/discovery/profile';
import { type Node, nodesIn, replaceNodes } from '@/outbox/postgres/parser';
import { fragment } from '@/outbox/postgres/sql';
import { isSourceError } from '@/outbox/source-error';
import { functionNamesIn } from './expressions';
import { sqlOf } from './formulas';
import type { GivenValue } from './read-relay-query';

/** Why the console cannot evaluate a condition, if it cannot. It is planned, never run. */
export async function whyUnusable(
  transaction: Transaction,
  profile: Profile,
  formula: Node,
): Promise<string | undefined> {
  const names = JSON.stringify(functionNamesIn(formula));
  const [volatile] = await transaction.rows<{ name: string }>(sql`
    select proname::text as name from pg_proc
     where provolatile = 'v' and proname::text in (select jsonb_array_elements_text(${names}::text::jsonb)) limit 1`);
  if (volatile) return `it calls ${volatile.name}(), which may change data or give another answer each time`;
  try {
    await transaction.savepoint(() =>
      transaction.rows(sql`explain select from ${profile.table.sql} where ${fragment(sqlOf(formula))}`),
    );
    return undefined;
  } catch (error) {
    if (!isSourceError(error) || error.failure === 'unreachable') throw error;
    return error.message;
  }
}

/** Fails with a value that its condition cannot take. A condition that is unusable with any value is not the value's fault. */
export async function requireFittingValues(
  transaction: Transaction,
  profile: Profile,
  atom: Node,
  given: GivenValue[],
): Promise<void> {
  const isFrom = (node: Node, { nodes }: GivenValue): boolean =>
    nodes.some((one) => isDeepStrictEqual(one, node));
  const used = given.filter((value) => nodesIn(atom).some((node) => isFrom(node, value)));
  const withNullFor = (values: GivenValue[]): Node =>
    replaceNodes(atom, (node) =>
      'ParamRef' in node || values.some((value) => isFrom(node, value))
        ? { A_Const: { isnull: true } }
        : undefined,
    );
  const reason = used.length > 0 && (await whyUnusable(transaction, profile, withNullFor([])));
  if (!reason || (await whyUnusable(transaction, profile, withNullFor(used)))) return;
  const names = listOf([...new Set(used.map(({ name }) => `--param ${name}`))]);
  throw new ConsoleError(
    'invalid-input',
    `The value of ${names} does not fit \`${sqlOf(atom)}\`: ${reason}. Give a value of that type; a number that is stored as text needs quotes, as in "'1'".`,
  );
}
