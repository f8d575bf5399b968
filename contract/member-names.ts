import { z } from 'zod';
import { formatCount } from './quantities';

const list = new Intl.ListFormat('en-GB');

/** `t_07, t_09, t_11 and 37 more`. With a `total`, the members are only the first of that many. */
export function memberNames(members: string[], most = 3, total = members.length): string {
  const named = members.slice(0, most);
  return list.format(total > named.length ? [...named, `${formatCount(total - named.length)} more`] : named);
}

export function alsoIn(others: string[], total = others.length): string {
  return total > 0 ? ` Also in ${memberNames(others, 3, total)}.` : '';
}

/** What was found in the first member, and which others have the like. */
export function inMembers([first, ...others]: string[], message: string): string {
  return `${first}: ${message}${alsoIn(others)}`;
}

/** Members that an answer about a group leaves out, wholly or in part. With none named, the group may have unknown ones. */
export const unfinished = z.object({ members: z.array(z.string()), reason: z.string() });
export type Unfinished = z.infer<typeof unfinished>;

export function describeUnfinished({ members, reason }: Unfinished): string {
  if (members.length === 0) return reason;
  return `${memberNames(members)} ${members.length === 1 ? 'was' : 'were'} not read to the end. ${reason}`;
}
