import type { Context } from '@/core/context';
import { eachMember, errorOfMembers } from '@/core/sources/each-member';
import { queryInMember } from '@/core/sources/member-filter';
import type { Group, Source } from '@/core/sources/source';
import { type ExportedRow, exportedRows } from '@/core/triage/export/exported-rows';
import type { Selection } from '@/core/triage/selection/selection';
import { ConsoleError } from '@/contract/errors';
import { inGroup, locateInGroup } from './member-ids';

export interface Export {
  columns: string[];
  rows: AsyncIterable<ExportedRow>;
}

function idsByMember(context: Context, group: Group, groupIds: string[]): Map<Source, string[]> {
  const byMember = new Map<Source, string[]>();
  for (const groupId of groupIds) {
    const { source, id } = locateInGroup(context, group, groupId, 'ids');
    byMember.set(source, [...(byMember.get(source) ?? []), id]);
  }
  return byMember;
}

/** One member after the other. A file cannot say what it lacks, so a member that cannot be read is an error. */
export async function exportOfGroup(context: Context, group: Group, selection: Selection): Promise<Export> {
  const { query } = selection;
  const ids = query.ids && idsByMember(context, group, query.ids);
  const members = group.members.filter((source) => ids?.has(source) ?? true);
  if (!ids && group.problems.length > 0)
    throw new ConsoleError(
      'source-failed',
      `The export could be incomplete; export single members instead. ${group.problems[0]}`,
    );
  const { answers, failures } = await eachMember(
    members,
    ({ outbox }) => outbox.messages.columnNames(query.state),
    {
      longestMs: group.settings.searchTimeout,
    },
  );
  if (failures.length > 0)
    throw errorOfMembers(failures, ', so the export would be incomplete; export single members instead');

  async function* rows(): AsyncGenerator<ExportedRow> {
    for (const source of members) {
      const inMember = { ...queryInMember(source, query), ids: ids?.get(source) };
      for await (const row of exportedRows(source, { ...selection, query: inMember }))
        yield inGroup(source, row);
    }
  }
  return { columns: [...new Set(answers.flatMap(({ value }) => value))], rows: rows() };
}
