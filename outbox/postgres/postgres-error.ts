import { connectionAdvice } from '@/driver/advice';
import { type Failure, isSourceError, SourceError } from '@/outbox/source-error';

/** The first pattern that matches a SQLSTATE decides. */
const failures: [RegExp, Failure][] = [
  [/^(08|25P03|28|3D|53300|57P)/, 'unreachable'],
  [/^55P03/, 'locked'],
  [/^57014/, 'timedOut'],
  [/^(25006|40|53|57|58)/, 'unavailable'],
  [/^42501/, 'denied'],
  [/^(42P01|42703)/, 'schemaChanged'],
  [/^22/, 'invalidValue'],
  [/^(23|27|44|54|P0)/, 'rowRefused'],
];

/** `sqlState` is absent where no statement failed, as when the server cannot be reached. */
export class PostgresError extends SourceError {
  constructor(
    message: string,
    readonly sqlState?: string,
  ) {
    const failure = sqlState ? failures.find(([pattern]) => pattern.test(sqlState))?.[1] : 'unreachable';
    super(message, failure ?? 'other', sqlState && `SQLSTATE ${sqlState}`);
  }
}

/** Keeps the driver's message alone: its detail and its parameters can hold users' rows. */
export function toSourceError(error: unknown): PostgresError {
  const { name, message, code, severity } = error as NodeJS.ErrnoException & { severity?: string };
  if (code === '55P03')
    return new PostgresError(`Another transaction holds a lock that is needed (${message})`, code);
  const advice = connectionAdvice(error);
  // A database that is closed to connections answers with a code that statements have too.
  const isClosed = code === '55000' && severity === 'FATAL';
  if (name === 'PostgresError' && !advice && !isClosed) return new PostgresError(message, code);
  return new PostgresError(
    `The connection to the database failed: ${message || code}${advice ? `. ${advice}` : ''}`,
  );
}

/** Empty for any error that is not a failed statement's. */
export function sqlStateOf(error: unknown): string {
  return (isSourceError(error) && (error as PostgresError).sqlState) || '';
}
