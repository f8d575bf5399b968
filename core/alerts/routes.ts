import { hasLabels } from '@/contract/config/alerts';
import type { Condition } from '@/db/schema/alerts';
import type { LiveConfigs, Wishes } from './alert-configs';

type Route = Pick<Condition, 'labels' | 'group'>;

/** With no empty keys, which the store would drop. */
export const routeIn = ({ labels, group }: Route): Route => ({
  ...(labels && { labels }),
  ...(group && { group }),
});

/** What receivers match a source by, besides its name. It may be a source of another replica's config. */
export function routeOf({ all }: LiveConfigs, source: string): Route {
  for (const { sources, groups = [], labels = {} } of all) {
    const group = Object.hasOwn(sources, source)
      ? undefined
      : groups
          .filter((name) => source.startsWith(`${name}.`))
          .sort()
          .at(-1);
    const name = group ?? source;
    if (Object.hasOwn(sources, name))
      return routeIn({ labels: Object.hasOwn(labels, name) ? labels[name] : undefined, group });
  }
  return {};
}

export function coversSource(
  { sources, labels }: Wishes,
  condition: Pick<Condition, 'source'> & Route,
): boolean {
  return (
    (sources?.some((name) => name === condition.source || name === condition.group) ?? true) &&
    hasLabels(condition.labels ?? {}, labels)
  );
}

export function isWantedBy(
  wishes: Wishes,
  condition: Pick<Condition, 'kind' | 'severity' | 'source'> & Route,
): boolean {
  return (
    wishes.kinds.includes(condition.kind) &&
    (wishes.severity === 'warning' || condition.severity === 'critical') &&
    coversSource(wishes, condition)
  );
}
