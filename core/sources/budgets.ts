// Each replica works the shares out from the config alone, so they add up whichever replica does the reading.
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import type { Source } from './source';

type Work = 'sampling' | 'reconciliation';

/** By server: the sum of the budgets that are claimed there. */
type Claims = Map<string, number>;

const lately = new WeakMap<Context['sources'], { claims: Claims; until: number }>();

function serversOf({ settings, outbox }: Source, work: Work): string[] {
  if (work === 'sampling') return [outbox.address.server];
  const [inboxes, checks] = [Object.values(settings.inboxes), Object.values(settings.checks)];
  const others = [...inboxes, ...checks].map((subject) => outbox.reconciliation.serverOf(subject));
  return inboxes.length > 0 ? [outbox.address.server, ...others] : others;
}

function claimsOf({ sources }: Context): Claims {
  const known = lately.get(sources);
  if (known && performance.now() < known.until) return known.claims;
  const claims: Claims = new Map();
  const counted = new Set<string>();
  for (const source of sources.values())
    for (const work of ['sampling', 'reconciliation'] as const)
      for (const server of serversOf(source, work)) {
        // A group counts once on each of its servers.
        const claim = `${work} ${source.group ?? source.name} ${server}`;
        if (!counted.has(claim))
          claims.set(server, (claims.get(server) ?? 0) + source.settings.sampling.budget);
        counted.add(claim);
      }
  lately.set(sources, { claims, until: performance.now() + second });
  return claims;
}

function claimedBeside(context: Context, source: Source, work: Work): number {
  const claims = claimsOf(context);
  const claimed = serversOf(source, work).map((server) => claims.get(server) ?? 0);
  return Math.max(source.settings.sampling.budget, ...claimed);
}

/** The part of `serverBudget` that falls to a source, or to its group, in proportion to `sampling.budget`. */
export function serverShareOf(context: Context, source: Source, work: Work): number {
  return (
    (context.config.serverBudget * source.settings.sampling.budget) / claimedBeside(context, source, work)
  );
}

/** The share of a server's time that this work may take: for a member, together with the rest of its group there. */
export function budgetOf(context: Context, source: Source, work: Work): number {
  return Math.min(source.settings.sampling.budget, serverShareOf(context, source, work));
}
