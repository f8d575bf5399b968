import { createDatabase } from './database';
import { ordersMapping, ordersTable } from './orders';
import { createContexts } from './context';

/** A database with an empty outbox in each of these schemas, and `source`, the settings of their group. */
export async function createTenants(schemas, overrides = {}, serverUrl = undefined) {
  const database = await createDatabase('', serverUrl);
  const quoted = (schema) => `"${schema.replaceAll('"', '""')}"`;
  const addTenant = (schema) =>
    database.sql.unsafe(
      `create schema ${quoted(schema)}; ${ordersTable.replace('table outbox', `table ${quoted(schema)}.outbox`)}`,
    );
  for (const schema of schemas) await addTenant(schema);
  return {
    ...database,
    source: {
      url: database.url,
      ...ordersMapping,
      table: 'outbox',
      members: { schemas: 't_*' },
      ...overrides,
    },
    addTenant,
    /** Inserts rows. Each value is SQL, and may use `n`, the row's number from 1. */
    add: (schema, count, columns = {}) => {
      const values = { status: "'pending'", ...columns };
      return database.sql.unsafe(
        `insert into ${quoted(schema)}.outbox (${Object.keys(values)}) select ${Object.values(values)} from generate_series(1, ${count}) n`,
      );
    },
    /** One tenant's rows by status, such as `{ dead: 3 }`. */
    statuses: async (schema) =>
      Object.fromEntries(
        await database.sql
          .unsafe(`select status, count(*)::int from ${quoted(schema)}.outbox group by 1`)
          .values(),
      ),
  };
}

/** The core attached to such a database as the group `tenants`. */
export async function attachTenants(schemas, overrides = {}) {
  const tenants = await createTenants(schemas, overrides);
  const contexts = await createContexts({ tenants: tenants.source });
  return { ...contexts, tenants };
}
