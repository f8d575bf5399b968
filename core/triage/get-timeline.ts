import { messageEndpoints } from '@/contract/api/messages';
import { ConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { scopesOf } from '@/outbox/postgres/messages/scopes';
import { readTimeline, type TimelineRow } from '@/outbox/postgres/messages/timeline';
import { readValues } from '@/outbox/postgres/messages/values';
import { unlessTimedOut } from '@/outbox/source-error';
import { locateMessage, type MessageAddress } from './message/locate-message';
import { maskedSummary } from './message/summary';

async function rowsAround(
  transaction: Transaction,
  mapping: Mapping,
  address: MessageAddress,
): Promise<TimelineRow[]> {
  const { scope, summary } = await locateMessage(transaction, mapping, address);
  const { aggregate, aggregateType } = scope.columns;
  const wanted = [aggregate, aggregateType].map((expression) => ({ expression, most: limits.valueShown }));
  const [row] = await readValues(transaction, scope, wanted, 1);
  const [id, type] = row?.values ?? [];
  if (!id) return [];
  return readTimeline(
    transaction,
    scopesOf(mapping, undefined),
    { id: id.text, type: type?.text ?? null },
    summary.id,
  );
}

export const getTimeline = defineAction(
  messageEndpoints.getTimeline,
  async (context, { name, ...address }) => {
    const source = requireSource(context, name);
    const rows = await unlessTimedOut(
      source.read((transaction, mapping) => rowsAround(transaction, mapping, address), {
        statementMs: source.settings.searchTimeout,
      }),
    );
    if (!rows) {
      const advice = 'An index on the aggregate’s column would make it quick.';
      throw new ConsoleError('source-timeout', `Finding this aggregate’s messages takes too long. ${advice}`);
    }

    const headId = rows.find(({ position, head }) => position === head)?.summary.id ?? null;
    const items = rows.map(({ summary, position, head, waiting, lastSent }) => ({
      ...maskedSummary(source.settings, summary),
      position,
      heldBy: summary.state === 'pending' && head !== null && position > head ? headId : null,
      holds: position === head ? waiting : 0,
      overtaken: position < lastSent && ['pending', 'inFlight', 'dead'].includes(summary.state ?? ''),
    }));
    return { items, total: rows[0]?.total ?? 0 };
  },
);
