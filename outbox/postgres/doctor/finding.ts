import type { SQL } from 'drizzle-orm';
import type { Check, CheckCode, Severity } from '@/contract/api/doctor';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping, Scope } from '@/outbox/postgres/mapping';
import { isSourceError, type SourceError } from '@/outbox/source-error';

export function finding(
  code: CheckCode,
  severity: Severity,
  message: string,
  statements: string[] = [],
): Check {
  return { code, severity, message, sql: statements.join('\n') || null };
}

/** The findings or, if there are none, one entry that says the check passed. */
export function orPassed(code: CheckCode, findings: Check[], passed: string): Check[] {
  return findings.length > 0 ? findings : [finding(code, 'ok', passed)];
}

/** One scope for each of a source's tables: the main one, then any that a state has to itself. */
export function tablesOf({ main, states }: Mapping): Scope[] {
  const scopes = [main, ...Object.values(states)];
  return scopes.filter(
    (scope, index) => scopes.findIndex(({ table }) => table.oid === scope.table.oid) === index,
  );
}

/** Why the server refuses a statement, if it does. A timeout or a lost connection says nothing about the statement. */
export async function refusalOf(transaction: Transaction, statement: SQL): Promise<SourceError | undefined> {
  try {
    await transaction.savepoint(() => transaction.rows(statement));
    return undefined;
  } catch (error) {
    if (isSourceError(error) && error.code === 'source-failed' && error.failure !== 'unreachable')
      return error;
    throw error;
  }
}
