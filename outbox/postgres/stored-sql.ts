// Names and bounds that come back from the store. Whoever can write there must not be able to run SQL on a source.
import { type SQL, sql } from 'drizzle-orm';
import { SourceError } from '@/outbox/source-error';

const identifier = String.raw`(?:"(?:[^"]|"")+"|[a-z_][a-z0-9_]*)`;
const qualifiedName = new RegExp(String.raw`^${identifier}\.${identifier}$`);
const timeBounds = /^FOR VALUES FROM \((MINVALUE|'[\w :.+-]+')\) TO \(('[\w :.+-]+')\)$/;

function refuse(what: string): never {
  throw new SourceError(`The store holds ${what} that the console did not write.`, 'other');
}

/** A table's name with its schema, as `format('%I.%I')` gave it. */
export function storedName(name: string): SQL {
  return qualifiedName.test(name) ? sql.raw(name) : refuse('the name of a table');
}

/** The limits in a partition's FOR VALUES clause. `from` is undefined for MINVALUE. */
export function storedBounds(bounds: string): { clause: SQL; from?: SQL; to: SQL } {
  const [, from = '', to = ''] = timeBounds.exec(bounds) ?? refuse('the bounds of a partition');
  return { clause: sql.raw(bounds), from: from === 'MINVALUE' ? undefined : sql.raw(from), to: sql.raw(to) };
}
