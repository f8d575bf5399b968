import { type Health, severities, type Verdict, verdictLevels } from '@/contract/health';
import { formatBytes } from '@/contract/quantities';
import { countOf } from '@/contract/wording';

type Unjudged = Omit<Health, 'verdict'>;

function verdictOf(
  { sampledAt, stale, findings: [worst], backlog, dead, wal, gap }: Unjudged,
  whyStale: string,
): Verdict {
  if (sampledAt === null) return { level: 'unknown', message: 'The source has not been read yet.' };
  if (stale) return { level: 'unknown', message: whyStale };
  if (worst && worst.severity !== 'notice') return { level: worst.severity, message: worst.message };
  if (dead.value) {
    const count = countOf(dead.value, 'dead row waits', 'dead rows wait');
    return {
      level: 'warning',
      message: `${dead.quality === 'exact' ? '' : 'At least '}${count} to be replayed or discarded.`,
    };
  }
  const waiting = wal?.lagBytes ?? backlog;
  if (waiting.value === null || waiting.quality !== 'exact') {
    return {
      level: 'unknown',
      message: `The size of the backlog is not known. ${waiting.reason ?? ''}`.trim(),
    };
  }
  if (gap && !gap.isMinor) return { level: 'unknown', message: gap.reason };
  if (worst) return { level: 'notice', message: worst.message };
  const message = wal
    ? `The relay's slot is ${formatBytes(waiting.value)} behind the log.`
    : waiting.value === 0
      ? 'Nothing is waiting.'
      : `${countOf(waiting.value, 'row is', 'rows are')} on the way.`;
  return gap ? { level: 'notice', message: `${message} ${gap.reason}` } : { level: 'healthy', message };
}

/** Puts the findings in order, worst first, and gives the verdict. */
export function judge(
  unjudged: Unjudged,
  whyStale = 'No console has read the source lately, so its figures are old.',
): Health {
  const findings = unjudged.findings.toSorted(
    (a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity),
  );
  const health = { ...unjudged, findings };
  return { ...health, verdict: verdictOf(health, whyStale) };
}

export const noSparklines: Health['sparklines'] = { backlog: [], oldestAgeSeconds: [], dead: [] };

/** Within a level the order is left as it is, so that a list does not shuffle with each reading. */
export function worstFirst(a: Health, b: Health): number {
  return verdictLevels.indexOf(a.verdict.level) - verdictLevels.indexOf(b.verdict.level);
}
