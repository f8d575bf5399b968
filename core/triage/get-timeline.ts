import { messageEndpoints } from '@/contract/api/messages';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { unlessTimedOut } from '@/outbox/source-error';
import { readCorrections } from './corrections';
import { maskedSummary } from './message/summary';

export const getTimeline = defineAction(
  messageEndpoints.getTimeline,
  async (context, { name, ...address }) => {
    const source = requireSource(context, name);
    const rows = await unlessTimedOut(
      source.outbox.messages.timeline(address, source.settings.searchTimeout),
    );
    if (!rows) {
      const advice = 'An index on the aggregate’s column would make it quick.';
      throw new ConsoleError('source-timeout', `Finding this aggregate’s messages takes too long. ${advice}`);
    }

    const corrections = await readCorrections(
      context,
      source,
      rows.map(({ summary }) => summary.id),
    );
    const headId = rows.find(({ position, head }) => position === head)?.summary.id ?? null;
    const items = rows.map(({ summary, position, head, waiting, lastSent }) => ({
      ...maskedSummary(source.settings, summary),
      position,
      heldBy: summary.state === 'pending' && head !== null && position > head ? headId : null,
      holds: position === head ? waiting : 0,
      overtaken: position < lastSent && ['pending', 'inFlight', 'dead'].includes(summary.state ?? ''),
      corrects: corrections.find(({ correction }) => correction === summary.id)?.original ?? null,
      correctedBy: corrections
        .filter(({ original }) => original === summary.id)
        .map(({ correction }) => correction),
    }));
    return { items, total: rows[0]?.total ?? 0 };
  },
);
