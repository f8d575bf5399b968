import { sql } from 'drizzle-orm';
import type { InboxSettings } from '@/contract/config/reconciliation';
import { isSelected, type ResolvedSelection } from '@/outbox/postgres/changes/selection';
import type { Transaction } from '@/outbox/postgres/connection';
import { typeLabel } from '@/outbox/postgres/dry-run/candidates';
import { ageTime } from '@/outbox/postgres/dry-run/conditions';
import { idOf } from '@/outbox/postgres/keys';
import { inKeyRange } from '@/outbox/postgres/purge/sweep';
import { allOf, asText, commaList, fragment } from '@/outbox/postgres/sql';
import { timeText } from '@/outbox/postgres/time';
import type { SelectedRow } from '@/outbox/reconciliation';
import type { KeyRange } from '@/outbox/sweeps';

export async function readSelectedRows(
  transaction: Transaction,
  inboxes: InboxSettings[],
  selection: ResolvedSelection,
  range: KeyRange | undefined,
): Promise<SelectedRow[]> {
  const { scope } = selection;
  const { table, columns } = scope;
  const expected = inboxes.map(({ expects }) => sql`${fragment(expects ?? 'true')} is true`);
  const rows = await transaction.rows<{ _oc_row: SelectedRow }>(sql`
    select json_build_object('id', ${idOf(table)}, 'version', xmin::text, 'messageId', ${asText(columns.messageId ?? idOf(table))},
      'type', ${typeLabel(scope)}, 'sentAt', ${timeText(ageTime(scope))}, 'isExpected', array[${commaList(expected)}]) as _oc_row
    from ${table.sql} where ${allOf(range && inKeyRange(table, range), isSelected(selection))}`);
  return rows.map((row) => row._oc_row);
}
