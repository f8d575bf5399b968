import { createHash } from 'node:crypto';
import { and, gt, like } from 'drizzle-orm';
import { type AlertRule, hasLabels, type Receiver } from '@/contract/config/alerts';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { sourcesAndGroups } from '@/core/sources/groups';
import type { SourceOrGroup } from '@/core/sources/source';
import { reports } from '@/db/schema/reports';

/** What a receiver wants to be told. */
export type Wishes = Pick<Receiver, 'kinds' | 'severity' | 'sources' | 'labels' | 'requests'>;

/** The part of a replica's config that says which alerts it can judge, and who hears of them. It holds no secret. */
export interface AlertConfig {
  /** The inboxes and checks of each source, named as their findings name them. */
  sources: Record<string, string[]>;
  /** Which of them are groups, and the labels of those that have any. The first release shares neither. */
  groups?: string[];
  labels?: Record<string, Record<string, string>>;
  /** The sources of each rule; null for all. */
  rules: Record<string, string[] | null>;
  receivers: Record<string, Wishes>;
}

/** `since` is when it began to be shared without a break. */
type Shared = AlertConfig & { since: number };

export interface LiveConfigs {
  own: AlertConfig;
  /** Newest first, with our own. */
  all: AlertConfig[];
  /** Other replicas have had time to share theirs, so what no config has is gone. */
  isComplete: boolean;
}

const namePrefix = 'alert-config ';

function mapValues<From, To>(entries: [string, From][], map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(entries.map(([name, value]) => [name, map(value)]));
}

/** The names of the sources and groups that a rule applies to. Members raise no alerts of their own. */
export function sourcesOfRule(all: SourceOrGroup[], { sources, labels }: AlertRule): string[] {
  return all
    .filter(({ name, settings }) => (sources?.includes(name) ?? true) && hasLabels(settings.labels, labels))
    .map(({ name }) => name);
}

function alertConfigOf(context: Context): AlertConfig {
  const { alerts } = context.config;
  const all = sourcesAndGroups(context);
  const labelled = all.filter(({ settings }) => Object.keys(settings.labels).length > 0);
  return {
    sources: mapValues(
      all.map((source) => [source.name, source]),
      ({ settings }) => [
        ...Object.keys(settings.inboxes).map((name) => `inbox ${name}`),
        ...Object.keys(settings.checks).map((name) => `check ${name}`),
      ],
    ),
    groups: [...context.groups.keys()],
    labels: Object.fromEntries(labelled.map(({ name, settings }) => [name, settings.labels])),
    rules: mapValues(Object.entries(alerts.rules), (rule) =>
      rule.labels ? sourcesOfRule(all, rule) : (rule.sources ?? null),
    ),
    receivers: mapValues(
      Object.entries(alerts.receivers),
      ({ kinds, severity, sources, labels, requests }) => ({
        kinds,
        severity,
        sources,
        labels,
        requests,
      }),
    ),
  };
}

/** The same for replicas that have the same sources, rules and receivers. */
export function alertConfigName(context: Context): string {
  const { rules, requestSeverity } = context.config.alerts;
  const text = JSON.stringify([alertConfigOf(context), rules, requestSeverity]);
  return namePrefix + createHash('sha256').update(text).digest('hex');
}

/** Shares this replica's config through the store, and reads those of the other live replicas. */
export async function exchangeConfigs(context: Context): Promise<LiveConfigs> {
  const { store, config } = context;
  const now = context.now().getTime();
  const liveMs = Math.max(config.takeoverAfter, 10 * second);
  const name = alertConfigName(context);
  const live = await store
    .select()
    .from(reports)
    .where(and(like(reports.name, `${namePrefix}%`), gt(reports.freshUntil, new Date(now))));
  const before = live.find((row) => row.name === name);
  const own = (before?.body as Shared | undefined) ?? { ...alertConfigOf(context), since: now };
  if (!before || before.freshUntil.getTime() - now < 0.75 * liveMs) {
    const shared = { body: own, freshUntil: new Date(now + liveMs) };
    await store
      .insert(reports)
      .values({ name, ...shared })
      .onConflictDoUpdate({ target: reports.name, set: shared });
  }
  const all = [{ name, body: own }, ...live.filter((row) => row !== before)]
    .map((row) => ({ name: row.name, shared: row.body as Shared }))
    .sort((a, b) => b.shared.since - a.shared.since || a.name.localeCompare(b.name))
    .map(({ shared }) => shared);
  return { own, all, isComplete: now - own.since >= liveMs };
}

/** The receivers of every live replica, each as the newest config has it. */
export function receiversOf({ all }: LiveConfigs): Map<string, Wishes> {
  return new Map(all.toReversed().flatMap(({ receivers }) => Object.entries(receivers)));
}

/** The config that judges a rule on a source. Only one does, or two with different limits would undo each other's work. */
export function judgeOf({ all }: LiveConfigs, source: string, rule: string): AlertConfig | undefined {
  return all.find(
    ({ sources, rules }) =>
      Object.hasOwn(sources, source) && Object.hasOwn(rules, rule) && (rules[rule]?.includes(source) ?? true),
  );
}
