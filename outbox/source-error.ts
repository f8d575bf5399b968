import { ConsoleError, isConsoleError } from '@/contract/errors';

/** Why a source's database did not do what it was asked, in terms that hold for any database. */
export type Failure =
  /** The connection failed, or the sign-in did. */
  | 'unreachable'
  /** Another transaction holds a lock that is needed. */
  | 'locked'
  | 'timedOut'
  /** The server cannot do it just now, as during a failover or with a full disk. */
  | 'unavailable'
  /** Our role lacks a privilege. */
  | 'denied'
  /** A table or a column is not there. */
  | 'schemaChanged'
  /** The database is no longer in the incarnation that a batch was worked out for. */
  | 'incarnationChanged'
  /** A value does not fit its type. */
  | 'invalidValue'
  /** A constraint, a trigger or a function refused a row. */
  | 'rowRefused'
  | 'other';

export class SourceError extends ConsoleError {
  constructor(
    message: string,
    readonly failure: Failure,
    /** The database's own code for the error. Unlike the message it quotes no row, so it may be audited. */
    readonly databaseCode?: string,
  ) {
    super(failure === 'timedOut' || failure === 'locked' ? 'source-timeout' : 'source-failed', message);
  }
}

/** Whether this is an error of a source and, if any failures are named, one of those. */
export function isSourceError(error: unknown, ...failures: Failure[]): error is SourceError {
  if (!isConsoleError(error) || !('failure' in error)) return false;
  return failures.length === 0 || failures.includes(error.failure as Failure);
}

/** Whether the same statement may succeed later, with no change to it or to the table. */
export function isTemporary({ failure }: SourceError): boolean {
  return ['unreachable', 'locked', 'timedOut', 'unavailable'].includes(failure);
}

/** Undefined if a statement ran out of time. A wait for a lock is still an error: less work would not help. */
export async function unlessTimedOut<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (isSourceError(error, 'timedOut')) return undefined;
    throw error;
  }
}

/** Undefined if the source fails in any way, for a reading that the caller can do without. */
export async function unlessSourceFails<T>(reading: Promise<T>): Promise<T | undefined> {
  try {
    return await reading;
  } catch (error) {
    if (isSourceError(error)) return undefined;
    throw error;
  }
}
