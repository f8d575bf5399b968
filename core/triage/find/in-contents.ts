import { randomUUID } from 'node:crypto';
import type { FoundMessages } from '@/contract/api/messages';
import type { SourceSettings } from '@/contract/config/source';
import { limits } from '@/contract/limits';
import { maskerFor } from '@/core/masking/masker';
import type { Source } from '@/core/sources/source';
import { maskedSummary } from '@/core/triage/message/summary';
import { statementMsOf } from '@/core/triage/selection/selection';
import { type Cursor, encodeCursor, largestWindow } from '@/outbox/cursor';
import type { MentioningRow } from '@/outbox/messages';
import { unlessTimedOut } from '@/outbox/source-error';
import { guessGuard } from './guess-guard';
import { type MaskedValue, matchesIn } from './matches';
import { cutValuesNote, type SearchedField, type SearchPlan } from './search-plan';

const firstWindow = 2000;

function maskedValues(settings: SourceSettings, { summary, values }: MentioningRow): MaskedValue[] {
  const masker = maskerFor(settings);
  return values.map(({ name, isField, value }) =>
    isField
      ? { field: name as SearchedField, text: masker.field(name as SearchedField, value?.text ?? null) }
      : {
          ...(value?.text === summary.id ? { field: 'id' } : { field: 'column', column: name }),
          text: masker.column(name, value?.text ?? null),
        },
  );
}

/**
 * The source picks the rows that may have the text, and they are masked before they are compared with it. The cursor
 * only ever stands between two windows: at a row, it would tell that the row has the text, perhaps in a masked value.
 */
export async function findInContents(
  { settings, outbox }: Source,
  plan: SearchPlan,
  start: Cursor,
  { deadline, guard } = {
    deadline: performance.now() + settings.searchTimeout,
    guard: guessGuard(plan.wanted),
  },
): Promise<FoundMessages> {
  const found = new Map<string, FoundMessages['items'][number]>();
  const cutRows = new Set<string>();
  const isFull = (): boolean => found.size > limits.matchesListed;
  const goesOn = (): boolean => !isFull() && performance.now() < deadline;

  function look(row: MentioningRow): void {
    const key = `${row.summary.state} ${row.summary.id}`;
    const masked = maskedValues(settings, row);
    const matches = matchesIn(plan.wanted, masked);
    if (matches.length > 0) found.set(key, { ...maskedSummary(settings, row.summary), matches });
    else
      guard.noteMiss(
        row.values.map(({ value }) => value?.text),
        masked.map(({ text }) => text),
      );
    if (row.values.some(({ value }) => value?.cut)) cutRows.add(key);
  }

  /** Undefined if it ran out of time. */
  async function readWindow(from: Cursor & { window: number }): Promise<Cursor | null | undefined> {
    const wasSecret = guard.isSecret();
    const search = {
      spellings: wasSecret ? plan.wanted.spellings.map(() => randomUUID()) : plan.wanted.spellings,
      fields: plan.fields,
      readsColumn: (name: string) => plan.roleOf(name) === 'column',
      longest: limits.payloadShown,
      timeoutMs: Math.max(Math.min(statementMsOf(settings), deadline - performance.now()), 1),
    };
    const next = await unlessTimedOut(
      outbox.messages.mentions(from, search, (rows) => {
        rows.forEach(look);
        return goesOn() && guard.isSecret() === wasSecret;
      }),
    );
    if (guard.isSecret() !== wasSecret) return readWindow(from);
    return next === from ? undefined : next;
  }

  let next: Cursor | null = plan.isSecret ? null : start;
  for (let isFirst = true; next && goesOn(); isFirst = false) {
    const from: Cursor & { window: number } = { ...next, window: next.window ?? firstWindow };
    const started = performance.now();
    const step = await readWindow(from);
    // A window that had only the search's last moments was not too large. The next search starts with it as it is.
    if (step === undefined && !isFirst && deadline - started < statementMsOf(settings)) break;
    const isQuick = performance.now() - started < statementMsOf(settings) / 4;
    if (step === undefined) next = { ...from, window: Math.ceil(from.window / 8) };
    else next = step && { ...step, window: Math.min(from.window * (isQuick ? 2 : 1), largestWindow) };
  }
  return {
    items: [...found.values()].slice(0, limits.matchesListed),
    more: isFull(),
    nextCursor: next && !isFull() ? encodeCursor(next) : null,
    notSearched: [...plan.notSearched, ...(isFull() ? [] : cutValuesNote(cutRows.size))],
  };
}
