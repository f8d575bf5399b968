/** What may be logged of an error. A failed store query quotes its parameters, which can be users' rows. */
export function loggableError(error: unknown): { message: string; code?: string; stack?: string } {
  if (!(error instanceof Error)) return { message: String(error) };
  const { message, code, stack } = (
    error.cause instanceof Error ? error.cause : error
  ) as NodeJS.ErrnoException;
  return { message, code, stack };
}
