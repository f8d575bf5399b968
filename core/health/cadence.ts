import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { isGroup, type SourceOrGroup } from '@/core/sources/source';

/** The members of a larger group are stored less often while nothing waits in them, to spare the store. */
const manyMembers = 200;

/** The longest time between two stored readings, while the source answers. */
export function cadenceOf({ groups }: Context, source: SourceOrGroup): number {
  const { interval } = source.settings.sampling;
  const members = isGroup(source) ? 0 : (groups.get(source.group ?? '')?.members.length ?? 0);
  return members > manyMembers ? interval + Math.min(2 * interval, 10 * second) : interval;
}
