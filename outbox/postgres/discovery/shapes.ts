import { type SQL, sql } from 'drizzle-orm';
import type { Table } from '@/outbox/postgres/catalog';
import type { Transaction } from '@/outbox/postgres/connection';
import { PostgresError } from '@/outbox/postgres/postgres-error';

export type ColumnKind =
  | 'text'
  | 'enum'
  | 'boolean'
  | 'integer'
  | 'decimal'
  | 'time'
  | 'zonelessTime'
  | 'json'
  | 'binary'
  | 'uuid'
  | 'transactionId'
  | 'other';

export interface ShapeColumn {
  name: string;
  /** As SQL writes it: quoted only where needed. */
  quoted: string;
  /** For a domain, the kind of its base type. */
  kind: ColumnKind;
  notNull: boolean;
  hasDefault: boolean;
  generated: boolean;
}

/** What the catalog says of a table without locking it. */
export interface Shape {
  oid: number;
  schema: string;
  name: string;
  /** With its schema, quoted where needed. */
  qualified: string;
  columns: ShapeColumn[];
  /** The oids of the tables that its foreign keys point to. */
  refersTo: number[];
  /** The GRANT statements that our role needs before it can read the table. */
  grants: string[];
  hidesRows: boolean;
  /** Tables of its group, whose rows are evidence as its own are. */
  alike?: Shape[];
}

function readShapes(transaction: Transaction, which: SQL): Promise<Shape[]> {
  return transaction.rows<Shape>(sql`
    select c.oid::int8::float8 as oid, n.nspname::text as schema, c.relname::text as name,
      format('%I.%I', n.nspname, c.relname) as qualified,
      (select coalesce(json_agg(json_build_object('name', attname, 'quoted', quote_ident(attname),
          'notNull', attnotnull or t.typnotnull, 'hasDefault', atthasdef or attidentity <> '', 'generated', attgenerated <> '',
          'kind', case when b.typtype = 'e' then 'enum' when b.typcategory = 'S' then 'text'
                       when b.typname in ('int2', 'int4', 'int8') then 'integer'
                       when b.typname in ('numeric', 'float8') then 'decimal'
                       when b.typname in ('json', 'jsonb', 'hstore', 'xml') then 'json'
                       else case b.typname when 'bool' then 'boolean' when 'timestamptz' then 'time'
                         when 'timestamp' then 'zonelessTime' when 'bytea' then 'binary' when 'uuid' then 'uuid'
                         when 'xid8' then 'transactionId' else 'other' end end) order by attnum), '[]')
         from pg_attribute join pg_type t on t.oid = atttypid
         join pg_type b on b.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
        where attrelid = c.oid and attnum > 0 and not attisdropped) as columns,
      to_json(array(select confrelid::int8 from pg_constraint where conrelid = c.oid and contype = 'f')) as "refersTo",
      array_remove(array[
        case when not has_schema_privilege(n.oid, 'USAGE') then format('GRANT USAGE ON SCHEMA %I TO %I;', n.nspname, current_user) end,
        case when not has_table_privilege(c.oid, 'SELECT') then format('GRANT SELECT ON %I.%I TO %I;', n.nspname, c.relname, current_user) end
      ], null) as grants,
      row_security_active(c.oid) as "hidesRows"
    from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'v', 'm', 'f') and ${which}
    order by n.nspname <> 'public', n.nspname, c.relname`);
}

/** The users' tables. A partition or a child is read through its parent. */
export function listShapes(transaction: Transaction): Promise<Shape[]> {
  return readShapes(
    transaction,
    sql`c.relkind in ('r', 'p') and n.nspname !~ '^pg_' and n.nspname <> 'information_schema'
      and not exists (select from pg_inherits where inhrelid = c.oid)`,
  );
}

/** Tables and views of this bare or qualified name, as it is stored or as SQL writes it. It needs no grant. */
export async function shapesNamed(transaction: Transaction, name: string): Promise<Shape[]> {
  const spellings = sql`array[c.relname::text, quote_ident(c.relname), '"' || replace(c.relname, '"', '""') || '"']`;
  const schemas = sql`array['', n.nspname || '.', quote_ident(n.nspname) || '.', '"' || replace(n.nspname, '"', '""') || '".']`;
  const spelled = (text: string): Promise<Shape[]> =>
    readShapes(
      transaction,
      sql`n.nspname !~ '^pg_' and exists (select from unnest(${schemas}) _oc_schema, unnest(${spellings}) _oc_name where _oc_schema || _oc_name = ${text})`,
    );
  const exact = await spelled(name);
  return exact.length > 0 ? exact : spelled(name.replace(/"[^"]*"|[A-Z]/g, foldUnquoted));
}

function foldUnquoted(part: string): string {
  return part.startsWith('"') ? part : part.toLowerCase();
}

export async function shapeOf(transaction: Transaction, { oid, name }: Table): Promise<Shape> {
  const [shape] = await readShapes(transaction, sql`c.oid = ${String(oid)}::oid`);
  if (!shape) throw new PostgresError(`Table ${name} does not exist.`, '42P01');
  return shape;
}
