const bytea = 17;
/** The server works such a parameter's type out from its statement, as it does for a quoted literal. */
const unknown = 705;

/**
 * The PostgreSQL type to send a parameter with. Given none, the driver asks the server before it runs the statement.
 * No timeout runs in a session that waits between the two, so a console that froze or lost its network just then
 * would keep its transaction's locks.
 */
export function parameterTypeOf(value: unknown): number {
  return value instanceof Uint8Array ? bytea : unknown;
}
