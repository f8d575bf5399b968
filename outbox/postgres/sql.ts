import { Param, SQL, sql, StringChunk } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';
import { arrayLiteral } from '@/contract/array-literal';

export { plainColumnName } from '@/contract/config/mapped-fields';

const dialect = new PgDialect();

/** SQL from the config file, in parentheses. Nothing that arrives over HTTP may pass through here. */
export function fragment(text: string): SQL {
  // A trailing comment would swallow the closing parenthesis.
  return sql.raw(`(${text}${text.includes('--') ? '\n' : ''})`);
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function commaList(parts: SQL[]): SQL {
  return sql.join(parts, sql`, `);
}

export function allOf(...conditions: (SQL | undefined)[]): SQL {
  const given = conditions.filter((condition) => condition !== undefined);
  return given.length === 0 ? sql`true` : sql`(${sql.join(given, sql` and `)})`;
}

export function anyOf(...conditions: (SQL | undefined)[]): SQL {
  const given = conditions.filter((condition) => condition !== undefined);
  return given.length === 0 ? sql`false` : sql`(${sql.join(given, sql` or `)})`;
}

/** A null predicate is not a match, so its negation must be one. */
export function isNotTrue(condition: SQL): SQL {
  return sql`((${condition}) is not true)`;
}

export function textArray(values: (string | null)[]): SQL {
  return sql`${arrayLiteral(values)}::text[]`;
}

/** The stored text of an expression, or null where it is not mapped. */
export function asText(expression: SQL | undefined): SQL {
  return expression ? sql`${expression}::text` : sql`null::text`;
}

/** Drizzle's own way takes many times as long over the thousands of pieces of a probe, so it gets only the rarer kinds. */
export function render(query: SQL): { text: string; parameters: unknown[] } {
  const pieces: string[] = [];
  const parameters: unknown[] = [];
  function add(chunk: unknown): boolean {
    if (chunk instanceof SQL)
      return !Reflect.get(chunk, 'shouldInlineParams') && chunk.queryChunks.every(add);
    if (chunk instanceof StringChunk) pieces.push(...chunk.value);
    else if (chunk instanceof Param) pieces.push(`$${parameters.push(chunk.value)}`);
    else if (typeof chunk === 'object' && chunk !== null) return false;
    else if (chunk !== undefined) pieces.push(`$${parameters.push(chunk)}`);
    return true;
  }
  if (add(query)) return { text: pieces.join(''), parameters };
  const { sql: text, params } = dialect.sqlToQuery(query);
  return { text, parameters: params };
}

/** For a query that the server runs from a text. Nothing that comes from a request or a row may be among its values. */
export function renderInline(query: SQL): string {
  return render(sql`${query}`.inlineParams()).text;
}
