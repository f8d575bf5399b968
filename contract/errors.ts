import { z } from 'zod';

export const errorStatuses = {
  'invalid-input': 400,
  'not-signed-in': 401,
  forbidden: 403,
  'own-request': 403,
  'not-found': 404,
  'wrong-method': 405,
  conflict: 409,
  'wrong-status': 409,
  'too-large': 413,
  'not-supported': 422,
  'key-reused': 422,
  'too-many-requests': 429,
  'address-too-long': 431,
  internal: 500,
  'source-failed': 502,
  'store-unavailable': 503,
  'source-timeout': 504,
} as const;

export type ErrorCode = keyof typeof errorStatuses;

const fieldProblem = z.object({
  /** Where it is in the input: `select.olderThan`. */
  path: z.string(),
  problem: z.string(),
});
export type FieldProblem = z.infer<typeof fieldProblem>;

export const errorBody = z.object({
  error: z.object({ code: z.string(), message: z.string(), fields: z.array(fieldProblem).optional() }),
});

/** An error whose message is written for the person who caused it, and is safe to show to them. */
export class ConsoleError extends Error {
  readonly isConsoleError = true;
  retryAfterSeconds?: number;

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly fields?: FieldProblem[],
  ) {
    super(message);
  }
}

/** An error about these fields of the input, which a form can then call by their labels. */
export function invalidFields(...fields: FieldProblem[]): ConsoleError {
  const message = fields.map(({ path, problem }) => `${path}: ${problem}`).join('; ');
  return new ConsoleError('invalid-input', message, fields);
}

/** The launcher and Next each load their own copy of the class, so `instanceof` cannot be used. */
export function isConsoleError(error: unknown): error is ConsoleError {
  return error instanceof Error && 'isConsoleError' in error;
}

export const busyMessage =
  'The console is busy with other requests, and keeps to its limit of connections (`maxConnections`). Try again in a moment.';
