import { ConsoleError, isConsoleError } from '@/contract/errors';
import { tlsAdvice } from './tls';

export const sqlStates = {
  lockNotAvailable: '55P03',
  queryCanceled: '57014',
  insufficientPrivilege: '42501',
} as const;

/** A failure of a source. `sqlState` is absent where no statement failed, as when it cannot be reached. */
export class SourceError extends ConsoleError {
  constructor(
    message: string,
    readonly sqlState?: string,
  ) {
    const timedOut = sqlState === sqlStates.queryCanceled || sqlState === sqlStates.lockNotAvailable;
    super(timedOut ? 'source-timeout' : 'source-failed', message);
  }
}

export function isSourceError(error: unknown): error is SourceError {
  return isConsoleError(error) && 'sqlState' in error;
}

/** Whether the connection failed, rather than a statement or the mapping. */
export function isConnectionFailure({ sqlState }: SourceError): boolean {
  return sqlState === undefined || /^(08|25P03|28|3D|53300|57P)/.test(sqlState);
}

/** Whether the same statement may succeed later: after a restart, a failover, a lock, or once there is disk again. */
export function isPassingFailure(error: SourceError): boolean {
  return isConnectionFailure(error) || /^(25006|40|53|55P03|57|58)/.test(error.sqlState ?? '');
}

/** Keeps the driver's message alone: its detail and its parameters can hold users' rows. */
export function toSourceError(error: unknown): SourceError {
  const { name, message, code } = error as NodeJS.ErrnoException;
  if (code === sqlStates.lockNotAvailable)
    return new SourceError(`Another transaction holds a lock that is needed (${message})`, code);
  if (name === 'PostgresError') return new SourceError(message, code);
  const advice = tlsAdvice(error as NodeJS.ErrnoException);
  return new SourceError(
    `The connection to the database failed: ${message || code}${advice ? `. ${advice}` : ''}`,
  );
}

/** Undefined if a statement ran out of time. A wait for a lock is still an error: less work would not help. */
export async function unlessTimedOut<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (isSourceError(error) && error.sqlState === sqlStates.queryCanceled) return undefined;
    throw error;
  }
}
