import { second } from '@/contract/duration';
import type { Finding, HealthDetail } from '@/contract/health';
import { sourcePath } from '@/contract/health';
import { formatCount, formatSeconds } from '@/contract/quantities';
import type { State } from '@/contract/states';
import type { Headline, Known } from '@/core/health/figures';
import type { Backend } from '@/outbox/health-answers';
import type { MappingChanges } from '@/outbox/mapping-changes';

/** What a rule can read. */
export interface Facts extends Known {
  name: string;
  at: number;
  headline: Headline;
  figures: HealthDetail['figures'];
  changes: MappingChanges;
  /** The codes of the rules before this one that raised a finding. */
  raised: Set<string>;
}

export type Rule = (facts: Facts) => Finding | undefined;

export const span = (milliseconds: number): string =>
  formatSeconds(Math.max(Math.round(milliseconds / second), 1));

/** A server's message, to stand at the end of a sentence of ours. */
export const asSentence = (text: string): string => (/[.?]$/.test(text) ? text : `${text}.`);

export function messagesLink({ name }: Facts, state: State, label: string): Finding['link'] {
  return { label, path: sourcePath(name, `/messages?state=${state}`) };
}

export function flowEvidence({ figures: { inPerSecond, outPerSecond }, settings }: Facts): string[] {
  if (inPerSecond.value === null || outPerSecond.value === null) return [];
  return [
    `Averaged over ${span(settings.sampling.window)}, each second ${formatCount(inPerSecond.value)} rows come in and ${formatCount(outPerSecond.value)} go out.`,
  ];
}

export function backendName({ pid, user, application }: Backend): string {
  const names = [application, user && `role ${user}`].filter(Boolean);
  return names.length > 0 ? `backend ${pid} (${names.join(', ')})` : `backend ${pid}`;
}

/** How long a condition has lasted. If the server does not say, it is a lower bound: the time since we first saw it. */
export function lasted(
  { state, at }: Facts,
  condition: string,
  seconds: number | null,
): { ms: number; words: string } {
  if (seconds !== null) return { ms: seconds * second, words: `for ${span(seconds * second)}` };
  const ms = at - (state.firstSeen[condition] ?? at);
  return { ms, words: ms > 0 ? `for at least ${span(ms)}` : 'for an unknown time' };
}

/** What the server shows of a session, or the grant that our role needs to see it. */
export function backendEvidence(
  { state, seconds }: Backend,
  role: string,
): Pick<Finding, 'evidence' | 'sql'> {
  if (seconds !== null) return { evidence: [`Its session is ${state ?? 'in a transaction'}.`] };
  return {
    evidence: [
      "What it is doing, and when its transaction began, are not visible to the console's role. The grant below would show them.",
    ],
    sql: `GRANT pg_read_all_stats TO ${role};`,
  };
}
