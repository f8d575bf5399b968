import { eachMember, errorOfMembers } from '@/core/sources/each-member';
import { isGroup, type Source, type SourceOrGroup } from '@/core/sources/source';

/** For what members have in common: the answers of the first few that give one. A source is its own only member. */
export async function askSomeMembers<Value>(
  named: SourceOrGroup,
  enough: number,
  ask: (source: Source) => Promise<Value>,
): Promise<Value[]> {
  if (!isGroup(named)) return [await ask(named)];
  const values: Value[] = [];
  let haveEnough = (): void => undefined;
  // Once there are enough, a server that hangs is not waited for.
  const early = new Promise<undefined>((resolve) => (haveEnough = () => resolve(undefined)));
  const asking = eachMember(
    named.members,
    async (source) => {
      if (values.push(await ask(source)) >= enough) haveEnough();
    },
    { goesOn: () => values.length < enough, longestMs: named.settings.searchTimeout },
  );
  const { failures = [] } = (await Promise.race([asking, early])) ?? {};
  if (values.length === 0 && failures.length > 0) throw errorOfMembers(failures);
  return [...values];
}
