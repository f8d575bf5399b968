// A group's members on one server: glances at all of them, and full readings where those find something.
import { minute } from '@/contract/duration';
import { repeat } from '@/core/repeat';
import { budgetOf, serverShareOf } from '@/core/sources/budgets';
import { type Account, openAccount } from './account';
import { glanceAtMembers, isOutOfSight, shares } from './glance-at-members';
import type { RoundKind } from './round';
import { type Post, readInFull, takeRequest, type Watch } from './watch';

/** A member in which glances find nothing is read in full no more often than every this many intervals. */
const calmRounds = 12;
/** While troubled members use up the budget, one full reading in this many is still of another. */
const calmTurn = 4;
/** A full reading that costs more is paid for by the member's own statements resting, and not by its neighbours. */
const costlyMs = 100;

interface Rota {
  together: Account;
  /** First readings do not wait for `sampling.budget`, as those of a single source do not. */
  firstReadings: Account;
  troubledInARow: number;
}

function mostOverdue(watches: Watch[], at: number, roundsOf: (watch: Watch) => number): Watch | undefined {
  let [chosen, most]: [Watch | undefined, number] = [undefined, 1];
  for (const watch of watches) {
    const overdue = (at - watch.readAt) / (roundsOf(watch) * watch.source.settings.sampling.interval);
    if (overdue >= most) [chosen, most] = [watch, overdue];
  }
  return chosen;
}

function calmRoundsOf(watch: Watch, at: number): number {
  const { walk, raisedAt = {} } = watch.state ?? {};
  if (isOutOfSight(watch, at) || (walk?.after != null && !walk.wasClear)) return 1;
  return Object.keys(raisedAt).length > 0 ? calmRounds / 4 : calmRounds;
}

function nextInLine(post: Post, rota: Rota): Watch | undefined {
  const at = post.context.now().getTime();
  const free = post.watches().filter(({ isBusy, isCutOff }) => !isBusy && !isCutOff);
  const read = free.filter(({ readAt }) => readAt > 0);
  const fullness = rota.together.fullness(at);
  const troubled =
    fullness < 0
      ? undefined
      : mostOverdue(
          read.filter(({ isTroubled }) => isTroubled),
          at,
          () => 1,
        );
  // Half of what the account can save is kept for trouble that is yet to come.
  const isOthersTurn = troubled ? rota.troubledInARow >= calmTurn - 1 : fullness > 0.5;
  const first = rota.firstReadings.fullness(at) < 0 ? undefined : free.find(({ readAt }) => readAt === 0);
  const calm = isOthersTurn
    ? mostOverdue(
        read.filter(({ isTroubled }) => !isTroubled),
        at,
        (watch) => calmRoundsOf(watch, at),
      )
    : undefined;
  const next = troubled && !isOthersTurn ? troubled : (first ?? calm ?? troubled);
  rota.troubledInARow = next && next === troubled ? rota.troubledInARow + 1 : next ? 0 : rota.troubledInARow;
  return next;
}

/** Whether a full reading has found what glances would report again, so that the next need not wait for one. */
function isStillTroubled({ state, source }: Watch): boolean {
  const waitedMs = state?.due[0] ? state.due[0].seenAt - state.due[0].dueAt : 0;
  return !!state?.failure || waitedMs >= source.settings.thresholds.behindAfter;
}

async function readMember(post: Post, rota: Rota, watch: Watch, kind: RoundKind): Promise<void> {
  const { context } = post;
  const { source } = watch;
  const at = context.now().getTime();
  const budget = budgetOf(context, source, 'sampling');
  const costly = post.watches().filter(({ costlyUntil }) => costlyUntil > at);
  const own = costly.includes(watch) ? (shares.costly * budget) / costly.length : budget;
  const costMs = await readInFull(post, watch, kind, own);
  watch.isTroubled = isStillTroubled(watch);
  if (costMs > costlyMs) watch.costlyUntil = at + Math.max(minute, (2 * costMs) / (shares.costly * budget));
  if (kind === 'everything') return;
  if (kind === 'first') rota.firstReadings.charge(at, costMs, serverShareOf(context, source, 'sampling'));
  else rota.together.charge(at, Math.min(costMs, costlyMs), shares.together * budget);
}

async function readDueMembers(post: Post, rota: Rota): Promise<void> {
  while (!post.signal.aborted) {
    const requested = post.watches().find(({ source, isBusy }) => !isBusy && post.requested.has(source.id));
    const watch = requested ?? nextInLine(post, rota);
    if (!watch) return;
    watch.isBusy = true;
    try {
      if (!requested) await readMember(post, rota, watch, watch.readAt === 0 ? 'first' : 'budgeted');
      else if (await takeRequest(post, watch.source)) await readMember(post, rota, watch, 'everything');
    } finally {
      watch.isBusy = false;
    }
  }
}

export async function sampleMembers(post: Post, interval: number): Promise<void> {
  const rota = { together: openAccount(), firstReadings: openAccount(), troubledInARow: 0 };
  // Side by side, so that a member whose full reading is slow leaves no other unseen.
  await Promise.all([
    repeat(post.context, interval, post.signal, () => glanceAtMembers(post, rota.together)),
    repeat(post.context, Math.min(interval / 2, 250), post.signal, () => readDueMembers(post, rota)),
  ]);
}
