import { type Match, matchFields } from '@/contract/api/find';
import { quoteValue } from '@/contract/filter/filter';
import { sourcePath } from '@/contract/health';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { type Found, isByChance } from './use-find';

const idLabels: Record<string, string> = {
  id: 'id',
  messageId: 'message id',
  correlationId: 'correlation id',
  aggregate: 'aggregate',
};

const idLabelOf = ({ field, place }: Match): string | undefined =>
  field === 'column' ? undefined : idLabels[place];

/** `as its aggregate`, `in payload.order.id`. */
export function matchedAs(match: Match): string {
  const label = idLabelOf(match);
  if (label) return `${match.whole ? 'as' : 'in'} its ${label}`;
  return `in ${match.field === 'column' ? 'the column ' : ''}${match.place}`;
}

export function stateOf({ state }: Found): string {
  return state === 'archived' ? state : state ? stateLabels[state] : 'in no state';
}

/** `3 messages have this aggregate: 2 sent, 1 archived`. */
export function headingOf(group: [Found, ...Found[]], namesSource: boolean): string {
  const [first] = group;
  const label = idLabelOf(first.match);
  const what =
    label && first.match.whole ? `this ${label}` : `it ${matchedAs(first.match).replace(' its ', ' the ')}`;
  const subject = `${countOf(group.length, 'message')}${namesSource ? ` in ${first.source}` : ''}`;
  if (group.length === 1) return `${subject} has ${what}, and is ${stateOf(first)}`;
  const states = group.map(stateOf);
  const counts = [...new Set(states)].map(
    (state) => `${states.filter((one) => one === state).length} ${state}`,
  );
  return `${subject} have ${what}: ${counts.join(', ')}`;
}

/** By source and by what matched, the most telling first. Within a group, the newest first. */
export function groupsOf(found: Found[]): [Found, ...Found[]][] {
  const groups = new Map<string, [Found, ...Found[]]>();
  for (const one of found) {
    const key = JSON.stringify([one.source, matchedAs(one.match)]);
    groups.set(key, [one, ...(groups.get(key) ?? [])]);
  }
  const rank = ([{ match }]: [Found, ...Found[]]): number =>
    isByChance(match) ? matchFields.length : matchFields.indexOf(match.field);
  return [...groups.values()]
    .map((group) => group.sort((a, b) => (b.createdAt ?? '').localeCompare(a.createdAt ?? '')))
    .sort((a, b) => rank(a) - rank(b));
}

export function searchPath(source: string, q: string, rest: Record<string, string> = {}): string {
  return sourcePath(source, `/messages?${new URLSearchParams({ state: 'all', q, ...rest })}`);
}

export function archivedPath(source: string, id: string): string {
  return `/retention/${encodeURIComponent(source)}?${new URLSearchParams({ find: id })}`;
}

/** Opens the message beside the results for the same text. */
export function pathOf({ source, id, state }: Found, text: string): string {
  if (state === 'archived') return archivedPath(source, id);
  return searchPath(source, quoteValue(text).replace(/^[^"]*:.*/, '"$&"'), {
    message: id,
    ...(state && { messageState: state }),
  });
}
