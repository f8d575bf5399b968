import { cadenceOf } from '@/core/health/cadence';
import { maskerFor } from '@/core/masking/masker';
import { budgetOf } from '@/core/sources/budgets';
import type { GlanceResult } from '@/outbox/health';
import { isSourceError, type SourceError } from '@/outbox/source-error';
import type { Account } from './account';
import type { Job } from './jobs';
import { recordGlance } from './record-glance';
import { afterRun, newSchedule } from './schedule';
import type { SamplerState } from './state';
import { loadStates, type Post, storeWatched, type Watch } from './watch';

/** Of a group's budget on a server. Glances take at most the first; what they leave of the second goes to full readings. The rest covers what is not measured. */
export const shares = { glances: 0.55, together: 0.75, costly: 0.15 };

const membersAtOnce = 100;

/** What a transaction costs the server besides its glances. */
const transactionMs = 1;

const longestStallMs = 1000;

const stateOf = ({ state }: Watch): SamplerState => state as SamplerState;

function isGlanceDue(watch: Watch, at: number): boolean {
  const nextAt = stateOf(watch).schedules.glance?.nextAt ?? 0;
  return nextAt <= at && watch.source.outbox.health.glanceQuestion() !== undefined;
}

/** Whether glances cannot tell in good time that something is wrong with it. */
export function isOutOfSight({ source, state }: Watch, at: number): boolean {
  const restMs = (state?.schedules.glance?.nextAt ?? 0) - at;
  return !source.outbox.health.glanceQuestion() || restMs > source.settings.thresholds.stoppedAfter;
}

function noteCutOff(watch: Watch, error: SourceError): void {
  const message = maskerFor(watch.source.settings).text(error.message.slice(0, 500));
  stateOf(watch).failure = { kind: 'connection', message };
  watch.isCutOff = true;
}

async function noteGlance(watch: Watch, { glance }: GlanceResult, at: number): Promise<void> {
  const state = stateOf(watch);
  if (glance && state.failure?.kind === 'connection') state.failure = null;
  // Any other failure lasts until a full reading has got past it.
  if (!glance || state.failure || (await recordGlance(watch.source, state, glance, at)))
    watch.isTroubled = true;
}

/**
 * A busy server stalls at random, and the member that it was reading should not go unseen for minutes because of that.
 * So a sudden cost counts in full only once it has come twice in a row.
 */
function costOf({ glanceMs }: Watch, { costMs }: GlanceResult): number {
  return costMs > longestStallMs ? costMs : Math.min(costMs, 1.5 * glanceMs);
}

/** Members of one database. Those whose glance the budget does not allow yet are stored as they are, like a costly figure. */
async function visit(post: Post, account: Account, watches: [Watch, ...Watch[]]): Promise<void> {
  const { context } = post;
  const [{ source }] = watches;
  const sampling = { ...source.settings.sampling, budget: budgetOf(context, source, 'sampling') };
  const share = shares.glances / post.watches().length;
  const job: Job = { name: 'glance', probes: [], share, rounds: 0, heavy: false };
  await loadStates(context, watches);
  const at = context.now().getTime();
  const due = watches.filter((watch) => isGlanceDue(watch, at));
  const questions = due.flatMap((watch) => watch.source.outbox.health.glanceQuestion() ?? []);
  let results: GlanceResult[];
  try {
    results = await source.outbox.health.glance(questions, sampling.timeout);
  } catch (error) {
    if (!isSourceError(error)) throw error;
    // A reload has closed the connection that was used, and the next visit will use another.
    if (context.sources.get(source.name) !== source) return;
    if (error.failure === 'unreachable') {
      for (const watch of watches) noteCutOff(watch, error);
      return storeWatched(post, watches, at);
    }
    // As where the role may not use PL/pgSQL. Full readings do without it.
    results = due.map(() => ({ glance: null, costMs: 0 }));
  }
  account.charge(at, transactionMs, shares.together * sampling.budget);
  for (const [index, result] of results.entries()) {
    const watch = due[index] as Watch;
    const ownMs = costOf(watch, result);
    watch.glanceMs = result.costMs;
    const { schedules } = stateOf(watch);
    schedules.glance = afterRun(schedules.glance ?? newSchedule(at), job, at, ownMs, sampling);
    // The rest of a costly glance is paid for by the member's own long wait for the next.
    const costMs = Math.min(ownMs, share * sampling.budget * source.settings.thresholds.stoppedAfter);
    account.charge(at, costMs, shares.together * sampling.budget);
    await noteGlance(watch, result, at);
  }
  const unknown = new Set(due.filter((watch, index) => !results[index]?.glance && !stateOf(watch).failure));
  for (const watch of watches) {
    if (watch.isCutOff) watch.isTroubled ||= stateOf(watch).failure !== null;
    watch.isCutOff = false;
  }
  const stored = watches.filter((watch) => watch.readAt > 0 && !unknown.has(watch));
  // Those that the statement had no time for come first next time.
  for (const watch of watches) if (!due.slice(results.length).includes(watch)) watch.storedAt = at;
  await storeWatched(post, stored, at);
}

/** Reads, and stores in bulk, the members whose reading is getting old. Each database is visited by itself. */
export async function glanceAtMembers(post: Post, account: Account): Promise<void> {
  const { context, requested } = post;
  const now = context.now().getTime();
  const databases = new Map<string, Watch[]>();
  for (const watch of post.watches().toSorted((a, b) => a.storedAt - b.storedAt)) {
    const { source, isBusy, storedAt } = watch;
    const waitedMs = now - storedAt + source.settings.sampling.interval / 2;
    // One that is about to be read in full gets no glance, unless it has many others ahead of it.
    if (isBusy || waitedMs < cadenceOf(context, source) * (requested.has(source.id) ? 2 : 1)) continue;
    const database = source.outbox.health.database();
    databases.set(database, (databases.get(database) ?? []).concat(watch));
  }
  const visits = [...databases.values()].map(async (waiting) => {
    while (waiting.length > 0 && !post.signal.aborted) {
      const [first, ...others] = waiting.splice(0, membersAtOnce).filter(({ isBusy }) => !isBusy);
      if (!first) continue;
      const watches: [Watch, ...Watch[]] = [first, ...others];
      for (const watch of watches) watch.isBusy = true;
      await visit(post, account, watches).finally(() => watches.forEach((watch) => (watch.isBusy = false)));
    }
  });
  // All must have ended before the next call, even if one fails.
  const failed = (await Promise.allSettled(visits)).find((end) => end.status === 'rejected');
  if (failed) throw failed.reason;
}
