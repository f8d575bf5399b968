import type { AutoReplayRule } from '@/contract/config/auto-replay';
import type { SourceSettings } from '@/contract/config/source';
import { describeDuration, hour } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import type { StandingRun } from '@/core/operations/start-standing-run';
import { autoReplayBindingOf } from '@/core/sources/binding';
import type { SourceOrGroup } from '@/core/sources/source';

export type BoundRule = AutoReplayRule & { name: string; hash: string };

export function rulesOf(context: Context, { settings }: SourceOrGroup): BoundRule[] {
  return settings.autoReplay.map((rule) => ({ ...rule, ...autoReplayBindingOf(context, settings, rule) }));
}

export function requireRule(context: Context, source: SourceOrGroup, hash: string): BoundRule {
  const rule = rulesOf(context, source).find((one) => one.hash === hash);
  if (!rule) throw new ConsoleError('conflict', 'The rule has changed since you read it. Read it again.');
  return rule;
}

export function requestOf(
  { columns }: SourceSettings,
  { q }: AutoReplayRule,
): StandingRun['requests'][number] {
  const leaveOutOvertaken = columns.aggregate === undefined ? undefined : true;
  return { kind: 'replay', state: 'dead', selection: { state: 'dead', q, leaveOutOvertaken }, archive: true };
}

/** Why the console could not keep a rule's promises on this source. */
export function whyUnsafe({ relay, states, columns, replay }: SourceSettings): string | undefined {
  if (relay.reads === 'wal' || states.pending === undefined)
    return 'Nothing in this source shows whether a canary was delivered.';
  const deadColumns = { ...columns, ...(typeof states.dead === 'object' && states.dead.columns) };
  if (!replay?.set && !replay?.call && deadColumns.messageId === undefined)
    return 'Its replay gives a row a new key, so counting how often a message was replayed takes `columns.messageId`.';
  if (
    columns.aggregate !== undefined &&
    (states.sent === undefined || !(columns.sequence ?? columns.createdAt))
  )
    return "Keeping an aggregate's order takes `states.sent`, and `columns.sequence` or `columns.createdAt`.";
  return undefined;
}

const longestRestMs = 6 * hour;

/** Doubles with each run in a row that has failed. */
export function restAfter({ every }: AutoReplayRule, failures: number): number {
  return Math.min(every * 2 ** failures, Math.max(every, longestRestMs));
}

export function ruleSentences(
  { columns, pace, members }: SourceSettings,
  { q, every, mostRows, mostTimes }: AutoReplayRule,
): string[] {
  return [
    ...(members ? ['The rule runs in each member by itself, those that come later included.'] : []),
    `Every ${describeDuration(every)}, up to ${countOf(mostRows, 'dead row')} that match \`${q}\` are replayed.`,
    `A canary of up to ${countOf(Math.max(pace.canary, 1), 'least-tried row')} goes first. Unless all of it is delivered, the run ends, and the wait for the next doubles.`,
    `No message is replayed more than ${mostTimes === 1 ? 'once' : `${mostTimes} times`}.`,
    columns.aggregate === undefined
      ? 'The source maps no aggregate, so no order is kept.'
      : 'A row is left alone if a newer event of its aggregate was sent, or an earlier one stays dead.',
  ];
}
