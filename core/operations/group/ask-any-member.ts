import { ConsoleError } from '@/contract/errors';
import { isGroup, type Source, type SourceOrGroup } from '@/core/sources/source';
import { isSourceError } from '@/outbox/source-error';

const mostTriesInDatabase = 3;

/** The members of a group have one mapping, so the first that can be read speaks for all. A dry run finds those that differ. */
export async function askAnyMember<T>(
  source: SourceOrGroup,
  ask: (member: Source) => Promise<T>,
): Promise<T> {
  if (!isGroup(source)) return ask(source);
  let refusal = new ConsoleError(
    'not-supported',
    [`The group ${source.name} has no members.`, ...source.problems].join(' '),
  );
  const triesLeft = new Map<string, number>();
  for (const member of source.members) {
    const { server, database } = member.outbox.address;
    const place = `${server} ${database}`;
    const left = triesLeft.get(place) ?? mostTriesInDatabase;
    try {
      if (left > 0) return await ask(member);
    } catch (error) {
      if (!isSourceError(error)) throw error;
      refusal = error;
      triesLeft.set(place, error.failure === 'unreachable' ? 0 : left - 1);
    }
  }
  throw refusal;
}
