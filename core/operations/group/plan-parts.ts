import { ConsoleError, invalidFields } from '@/contract/errors';
import { kindTraits, selectedState, undoKinds } from '@/contract/kinds';
import { splitMemberId } from '@/contract/member-id';
import type { Selection } from '@/contract/operation';
import type { State } from '@/contract/states';
import type { Context } from '@/core/context';
import { checkRequest } from '@/core/operations/check-request';
import type { OperationRequest } from '@/core/operations/insert-operation';
import { loadOperation } from '@/core/operations/stored-operation';
import { whyNotUndoable } from '@/core/operations/undo-rules';
import { findMember } from '@/core/sources/groups';
import { eachMember } from '@/core/sources/each-member';
import type { Group, Source } from '@/core/sources/source';
import { isSourceError, isTemporary } from '@/outbox/source-error';
import { readParts } from './parts';
import { askAnyMember } from './ask-any-member';

/** What each member is asked for. */
export type PartSelections = Map<Source, Selection>;

function byIds(context: Context, group: Group, selection: Selection, ids: string[]): PartSelections {
  const idsOf = new Map<Source, string[]>();
  for (const groupId of ids) {
    const { member = '', id = '' } = splitMemberId(groupId) ?? {};
    const source = findMember(context, group, member);
    if (!source)
      throw invalidFields({
        path: 'select.ids',
        problem: `each id starts with a member of the group, as in ${group.members[0]?.member}:42.`,
      });
    const own = idsOf.get(source) ?? [];
    idsOf.set(source, own);
    own.push(id);
  }
  return new Map(
    group.members.flatMap((member) =>
      idsOf.has(member) ? [[member, { ...selection, ids: idsOf.get(member) }]] : [],
    ),
  );
}

/** Narrows to the members in which an earlier operation changed rows, and has each name its own part of that. */
async function byEarlier(
  context: Context,
  group: Group,
  selections: PartSelections,
  id: string,
): Promise<PartSelections> {
  const earlier = await loadOperation(context, id);
  const why =
    earlier.hasParts &&
    [...selections.values()].some(({ operation }) => operation) &&
    (await whyNotUndoable(context, earlier));
  if (why) throw new ConsoleError('not-supported', why);
  const parts = earlier.hasParts ? await readParts(context, earlier) : [earlier];
  const changing = parts.filter(
    ({ applied, unknown, rolledBack }) => !earlier.hasParts || applied + unknown + rolledBack > 0,
  );
  const partIds = new Map(changing.map((part) => [part.sourceId, part.id]));
  const narrowed = [...selections].flatMap(
    ([member, { operation, receipt, ...rest }]): [Source, Selection][] => {
      const part = partIds.get(member.id);
      return part
        ? [
            [
              member,
              { ...rest, operation: operation && part, receipt: receipt && { ...receipt, operation: part } },
            ],
          ]
        : [];
    },
  );
  if (narrowed.length === 0)
    throw new ConsoleError(
      'invalid-input',
      `select: that operation changed no rows in these members of ${group.name}.`,
    );
  return new Map(narrowed);
}

/** Refuses what could never run. Returns the state of the rows, and the members that the request is about. */
export async function planParts(
  context: Context,
  group: Group,
  request: OperationRequest,
): Promise<{ state: State; selections: PartSelections }> {
  const { kind, change } = request;
  const { ids, operation, receipt, state: asked } = request.selection;
  const hasManyIds = (ids?.length ?? 0) > 1;
  if (change?.payload !== undefined && hasManyIds)
    throw invalidFields({
      path: 'select.ids',
      problem: '`change.payload` is for one row. For more, use `change.patch`.',
    });
  // A change of one row takes that row's state, which a member that has one id of many must not do.
  const selection = {
    ...request.selection,
    state: hasManyIds && kindTraits[kind].changesContent ? selectedState(kind, asked) : asked,
  };

  let selections = ids
    ? byIds(context, group, selection, ids)
    : new Map(group.members.map((member) => [member, selection]));
  const earlier = operation ?? receipt?.operation;
  const isSameForAll = !ids && !earlier && !undoKinds.includes(kind);
  if (isSameForAll || group.members.length === 0)
    return {
      state: await askAnyMember(group, (member) => checkRequest(context, member, request)),
      selections,
    };
  if (earlier) selections = await byEarlier(context, group, selections, earlier);

  const { answers, failures } = await eachMember([...selections.keys()], (member) =>
    checkRequest(context, member, { ...request, selection: selections.get(member) ?? selection }),
  );
  for (const { source: member, error } of failures) {
    const hasNoArchive = !ids && !earlier && error.code === 'not-supported';
    // The dry run of a member that is down fails by itself, and leaves that member out.
    if (answers.length === 0 || !(hasNoArchive || (isSourceError(error) && isTemporary(error)))) throw error;
    if (hasNoArchive) selections.delete(member);
  }
  if (!answers[0]) throw new Error('A request on a group has no parts.');
  return { state: answers[0].value, selections };
}
