import { sql } from 'drizzle-orm';
import { anyMemberSchema, hasSchema } from '@/contract/config/members';
import type { SourceSettings } from '@/contract/config/source';
import { readPostgresUrl } from '@/contract/postgres-url/read-url';
import { nameParts, quoteLiteral } from '@/outbox/presets/parameters';
import type { Schema } from '@/outbox/server';
import type { Connect } from './source-database';
import { quoteName } from './sql';

/** From the catalog alone, so that a schema which the role may not use is listed too. */
export async function listSchemas(connect: Connect, { url, table }: SourceSettings): Promise<Schema[]> {
  const connection = connect({ url });
  try {
    return await connection.read(
      (transaction) =>
        transaction.rows<Schema>(sql`
          select nspname::text as name, exists (
            select from pg_class where relnamespace = n.oid and relname = ${nameParts(table).at(-1)}::text::name
              and relkind in ('r', 'p', 'v', 'm', 'f')) as "hasTable"
          from pg_namespace n where nspname !~ '^pg_' and nspname <> 'information_schema'`),
      { statementMs: 3000 },
    );
  } finally {
    await connection.close();
  }
}

function withSearchPath(url: string, schema: string): string {
  const rest = readPostgresUrl(url).keys.search_path || 'public';
  const key = `search_path=${encodeURIComponent(`${quoteName(schema)}, ${rest}`)}`;
  // The last of a repeated key counts.
  return url.includes('?') ? `${url.replace(/(\?[^#]*)#.*/s, '$1')}&${key}` : `${url}?${key}`;
}

/** A group's settings for one schema. Its tables are qualified, or a missing one would be found further along the search path. */
export function settingsInSchema(group: SourceSettings, schema: string): SourceSettings {
  const qualify = (table: string): string => (hasSchema(table) ? table : `${quoteName(schema)}.${table}`);
  const forms = new Map([
    [quoteName(anyMemberSchema), quoteName(schema)],
    [quoteLiteral(anyMemberSchema), quoteLiteral(schema)],
    [anyMemberSchema, schema],
  ]);
  const anyForm = new RegExp([...forms.keys()].join('|'), 'g');
  const fillIn = (_: string, value: unknown): unknown =>
    typeof value === 'string' ? value.replace(anyForm, (form) => forms.get(form) ?? form) : value;
  const settings = JSON.parse(JSON.stringify(group), fillIn) as SourceSettings;

  settings.table = qualify(settings.table);
  for (const rows of Object.values(settings.states))
    if (typeof rows !== 'string') rows.table = qualify(rows.table);
  for (const action of [settings.discard, settings.replay, ...Object.values(settings.replay?.from ?? {})]) {
    const insertion = action && !('unavailable' in action) ? (action.move ?? action.copy) : undefined;
    if (insertion?.into !== undefined) insertion.into = qualify(insertion.into);
  }
  return { ...settings, url: withSearchPath(group.url, schema) };
}
