import { parse } from 'yaml';
import { init } from './attach';
import { createDatabase, fixture } from './database';

/** A database with one of the tables of fixtures/field/, and `source`, as `init` prints it. */
export async function attachField(name) {
  const database = await createDatabase(fixture(`field/${name}.sql`));
  const [source] = Object.values(parse(await init(database.url)).sources);
  return { ...database, source: { ...source, url: database.url } };
}
