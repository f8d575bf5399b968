import { messageEndpoints } from '@/contract/api/messages';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { unlessTimedOut } from '@/outbox/source-error';
import { readCorrections } from './corrections';
import { locateMessage } from './groups/member-ids';
import { maskedSummary } from './message/summary';

export const getTimeline = defineAction(messageEndpoints.getTimeline, async (context, { name, ...given }) => {
  const { source, address, shownId } = locateMessage(context, name, given);
  const rows = await unlessTimedOut(source.outbox.messages.timeline(address, source.settings.searchTimeout));
  if (!rows) {
    const advice = 'An index on the aggregate’s column would make it quick.';
    throw new ConsoleError('source-timeout', `Finding this aggregate’s messages takes too long. ${advice}`);
  }

  const corrections = await readCorrections(
    context,
    source,
    rows.map(({ summary }) => summary.id),
  );
  const shownOrNull = (id?: string): string | null => (id === undefined ? null : shownId(id));
  const headId = shownOrNull(rows.find(({ position, head }) => position === head)?.summary.id);
  const items = rows.map(({ summary, position, head, waiting, lastSent }) => ({
    ...maskedSummary(source.settings, summary),
    id: shownId(summary.id),
    position,
    heldBy: summary.state === 'pending' && head !== null && position > head ? headId : null,
    holds: position === head ? waiting : 0,
    overtaken: position < lastSent && ['pending', 'inFlight', 'dead'].includes(summary.state ?? ''),
    corrects: shownOrNull(corrections.find(({ correction }) => correction === summary.id)?.original),
    correctedBy: corrections
      .filter(({ original }) => original === summary.id)
      .map(({ correction }) => shownId(correction)),
  }));
  return { items, total: rows[0]?.total ?? 0 };
});
