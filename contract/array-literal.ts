/** JSON's escapes of control characters, which an array has as they are. `\\` is matched so that what follows it is not. */
const controlEscapes = /\\(?:\\|u[0-9a-f]{4}|[bfnrt])/g;

/** A PostgreSQL array of texts. It is nearly a JSON array, which is written several times as fast as the driver writes one. */
export function arrayLiteral(values: (string | null)[]): string {
  const elements = JSON.stringify(values)
    .slice(1, -1)
    .replace(controlEscapes, (escape) =>
      escape === '\\\\' ? escape : (JSON.parse(`"${escape}"`) as string),
    );
  return `{${elements}}`;
}
