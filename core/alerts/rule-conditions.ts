import type { AlertRule } from '@/contract/config/alerts';
import { describeDuration, second } from '@/contract/duration';
import type { Figure } from '@/contract/figure';
import { type Health, sourcePath } from '@/contract/health';
import { formatCount, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import type { Condition } from '@/db/schema/alerts';

export interface ActiveCondition {
  key: string;
  condition: Condition;
  /** How long it must hold before it fires. */
  forMs: number;
}

/** `active` are the conditions known to be true. If `isCertain` is false, others may be too, so no alert is resolved. */
export interface Evaluation {
  active: ActiveCondition[];
  isCertain: boolean;
}

interface Threshold {
  figure: Figure;
  above: number;
  title: string;
  words(value: number): string;
  path?: string;
}

export function ruleSentence({ oldestAge, backlog, dead, findings, for: forMs }: AlertRule): string {
  const conditions = [
    oldestAge !== undefined && `A row has been due for more than ${describeDuration(oldestAge)}`,
    backlog !== undefined && `The backlog is above ${countOf(backlog, 'row')}`,
    dead !== undefined &&
      (dead === 0 ? 'There are dead rows' : `More than ${countOf(dead, 'row is', 'rows are')} dead`),
    findings && `A ${findings.join(' or ')} finding is raised`,
  ];
  return `${conditions.find(Boolean)}${forMs > 0 ? `, and that has lasted ${describeDuration(forMs)}` : ''}.`;
}

function thresholdOf({ oldestAge, backlog, dead = 0 }: AlertRule, health: Health): Threshold {
  if (oldestAge !== undefined) {
    // Measured from when a row became due, not from its creation, so that freshly replayed rows do not page anyone.
    return {
      figure: health.dueAgeSeconds,
      above: oldestAge / second,
      title: 'rows are overdue',
      words: (value) => `The oldest row has been due for ${formatSeconds(value)}.`,
    };
  }
  if (backlog !== undefined)
    return {
      figure: health.backlog,
      above: backlog,
      title: 'the backlog is large',
      words: (value) => `The backlog has reached ${formatCount(value)} rows.`,
    };
  return {
    figure: health.dead,
    above: dead,
    title: 'rows are dead',
    words: (value) => `Dead rows have reached ${formatCount(value)}.`,
    path: '/messages?state=dead',
  };
}

/** PostgreSQL ends some errors with the value that caused them, which may be a part of a payload. */
const withoutValues = (message: string): string => message.replace(/: ".*/s, '.');

export function evaluateRule(name: string, rule: AlertRule, health: Health): Evaluation {
  const source = health.name;
  if (rule.sources && !rule.sources.includes(source)) return { active: [], isCertain: true };
  if (health.stale || health.sampledAt === null) return { active: [], isCertain: false };
  const activeCondition = (
    subject: string,
    title: string,
    message: string,
    path = sourcePath(source),
  ): ActiveCondition => ({
    key: `alert ${source} ${name} ${subject}`,
    condition: {
      kind: 'alert',
      source,
      rule: name,
      severity: rule.severity,
      title: `${source}: ${title}`,
      message,
      path,
    },
    forMs: rule.for,
  });

  const { findings } = rule;
  if (findings) {
    const raised = health.findings.filter(
      ({ code, severity }) => findings.includes(code) || findings.includes(severity),
    );
    const isCertain = health.findings.every(
      ({ code }) => code !== 'unreachable' && code !== 'reconciliation-failing',
    );
    return {
      active: raised.map(({ code, subject = '', message }) =>
        activeCondition(`${code} ${subject}`, code, withoutValues(message)),
      ),
      isCertain,
    };
  }
  const { figure, above, title, words, path } = thresholdOf(rule, health);
  if (figure.value !== null && figure.value > above)
    return {
      active: [activeCondition('', title, words(figure.value), sourcePath(source, path))],
      isCertain: true,
    };
  return { active: [], isCertain: figure.quality === 'exact' || figure.quality === 'estimate' };
}
