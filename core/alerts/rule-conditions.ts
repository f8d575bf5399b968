import type { AlertRule } from '@/contract/config/alerts';
import type { SourceSettings } from '@/contract/config/source';
import { describeDuration, second } from '@/contract/duration';
import type { Figure } from '@/contract/figure';
import { type Health, sourcePath } from '@/contract/health';
import { alsoIn } from '@/contract/member-names';
import { formatCount, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { type Requirement, whyNotMapped } from '@/core/health/requirements';
import type { Condition } from '@/db/schema/alerts';

export interface ActiveCondition {
  key: string;
  condition: Condition;
  /** How long it must hold before it fires. */
  forMs: number;
}

interface Threshold {
  figure: Figure;
  above: number;
  title: string;
  needs: Requirement;
  /** The figure in words, at its highest so far and after it has fallen. */
  atPeak(value: number): string;
  fallen(value: number): string;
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

const dueFor = (seconds: number): string => `The oldest row has been due for ${formatSeconds(seconds)}.`;
const atLeast = ({ quality }: Figure): string => (quality === 'atLeast' ? 'at least ' : '');

function thresholdOf({ oldestAge, backlog, dead = 0 }: AlertRule, health: Health): Threshold {
  if (oldestAge !== undefined) {
    // Measured from when a row became due, not from its creation, so that freshly replayed rows do not page anyone.
    return {
      figure: health.dueAgeSeconds,
      above: oldestAge / second,
      title: 'rows are overdue',
      needs: 'pending',
      atPeak: dueFor,
      fallen: (value) => (value === 0 ? 'No row is due.' : dueFor(value)),
    };
  }
  if (backlog !== undefined)
    return {
      figure: health.backlog,
      above: backlog,
      title: 'the backlog is large',
      needs: 'pending',
      atPeak: (value) => `The backlog has reached ${formatCount(value)} rows.`,
      fallen: (value) => `The backlog is ${atLeast(health.backlog)}${countOf(value, 'row')}.`,
    };
  return {
    figure: health.dead,
    above: dead,
    title: 'rows are dead',
    needs: 'dead',
    atPeak: (value) => `Dead rows have reached ${formatCount(value)}.`,
    fallen: (value) => `The source has ${atLeast(health.dead)}${countOf(value, 'dead row')}.`,
    path: '/messages?state=dead',
  };
}

/** PostgreSQL ends some errors with the value that caused them, which may be a part of a payload. */
const withoutValues = (message: string): string => message.replace(/: ".*/s, '.');

const keyOf = (source: string, rule: string, subject: string): string => `alert ${source} ${rule} ${subject}`;

/** The finding that an alert is about. Undefined if it is about a figure. */
export function findingInKey(
  key: string,
  source: string,
  rule: string,
): { code: string; subject: string } | undefined {
  const [code, ...subject] = key.slice(keyOf(source, rule, '').length).split(' ');
  return code ? { code, subject: subject.join(' ') } : undefined;
}

/** The conditions of a rule that the reading shows to be true. `earlier` gives a condition as it was last stored. */
export function evaluateRule(
  name: string,
  rule: AlertRule,
  health: Health,
  earlier: (key: string) => Condition | undefined,
): ActiveCondition[] {
  const source = health.name;
  if (health.stale || health.sampledAt === null) return [];
  const activeCondition = (
    subject: string,
    title: string,
    message: string,
    path = sourcePath(source),
  ): ActiveCondition => ({
    key: keyOf(source, name, subject),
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
    return raised.map(({ code, subject = '', message, members }) => {
      const text = withoutValues(message);
      // Cutting a value off takes the names of the other members with it.
      const others = text !== message && members ? alsoIn(members.worst.slice(1), members.count - 1) : '';
      return activeCondition(`${code} ${subject}`, code, text + others);
    });
  }
  const { figure, above, title, atPeak, fallen, path } = thresholdOf(rule, health);
  if (figure.value === null || figure.value <= above) return [];
  const peak = Math.max(figure.value, earlier(keyOf(source, name, ''))?.peak ?? 0);
  const message = figure.value < peak ? fallen(figure.value) : atPeak(figure.value);
  const active = activeCondition('', title, message, sourcePath(source, path));
  return [{ ...active, condition: { ...active.condition, peak } }];
}

/** For a figure that was not seen above its limit: what it is now. Undefined if it is unknown, or only a lower bound. */
export function whyBelowThreshold(
  rule: AlertRule,
  health: Health,
  settings: SourceSettings,
): string | undefined {
  const { figure, needs, fallen } = thresholdOf(rule, health);
  if (figure.value !== null) return figure.quality === 'atLeast' ? undefined : fallen(figure.value);
  // A figure that the mapping no longer has will never be read again.
  return rule.backlog !== undefined && health.wal ? figure.reason : whyNotMapped(settings, [needs]);
}
