import { type SQL, sql } from 'drizzle-orm';
import { PgDialect } from 'drizzle-orm/pg-core';

const dialect = new PgDialect();

/** SQL from the config file, in parentheses. Nothing that arrives over HTTP may pass through here. */
export function fragment(text: string): SQL {
  // A trailing comment would swallow the closing parenthesis.
  return sql.raw(`(${text}${text.includes('--') ? '\n' : ''})`);
}

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

/** The column that a fragment consists of, if it is nothing but a column's name. */
export function plainColumnName(text: string): string | undefined {
  if (/^"(?:[^"]|"")+"$/.test(text)) return text.slice(1, -1).replaceAll('""', '"');
  return /^[\p{L}_][\p{L}\p{N}_$]*$/u.test(text)
    ? text.replace(/[A-Z]/g, (letter) => letter.toLowerCase())
    : undefined;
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
  return sql`${sql.param(values)}::text[]`;
}

/** The stored text of an expression, or null where it is not mapped. */
export function asText(expression: SQL | undefined): SQL {
  return expression ? sql`${expression}::text` : sql`null::text`;
}

export function render(query: SQL): { text: string; parameters: unknown[] } {
  const { sql: text, params } = dialect.sqlToQuery(query);
  return { text, parameters: params };
}
