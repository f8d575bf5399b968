import { assume, leaveOpen, type Note } from './inference';
import type { Profile } from './profile';
import { columnsFor, compact } from './vocabulary';

export function inferKey(profile: Profile): { key?: string[]; notes: Note[] } {
  if (profile.table.key.length > 0) return { notes: [] };
  const id =
    profile.columns.find(({ name }) => compact(name) === 'id') ??
    columnsFor(profile, 'originalId', 'messageId')[0];
  const lacks = `${profile.qualified} has no primary key, so its rows cannot be changed`;
  if (id) return { key: [id.name], notes: [assume(`${lacks}. ${id.quoted} is taken to identify a row.`)] };
  return {
    notes: [leaveOpen([], `${lacks}. To list them, name the columns that identify a row in key.`)],
  };
}
