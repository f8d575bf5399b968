import { second } from '@/contract/duration';
import { isConsoleError } from '@/contract/errors';
import { type Context, inTransaction } from '@/core/context';
import { type Account, openAccount } from '@/core/health/sampler/account';
import { holdLease } from '@/core/leases';
import { loggableError } from '@/core/loggable-error';
import { loopForEach } from '@/core/loop-for-each';
import { maskerFor } from '@/core/masking/masker';
import { repeat } from '@/core/repeat';
import { budgetOf } from '@/core/sources/budgets';
import type { Source } from '@/core/sources/source';
import { type CheckResult, type InboxResult, reconciliations } from '@/db/schema/reconciliation';
import { currentCaller, withPurpose } from '@/outbox/purpose';
import { compareInbox } from './compare-inbox';
import { type Check, hasReconciliation, type Inbox, readSubjects } from './readings';
import { runCheck } from './run-check';

interface Outcome {
  store(context: Context): Promise<InboxResult | CheckResult | null>;
  problem: string | null;
}

/** For a source, or for a group's members on one server, which are read one after the other. */
const leaseOf = ({ id, group, outbox }: Source): string =>
  group === undefined ? `reconciliation ${id}` : `reconciliation ${group} ${outbox.address.server}`;

const unexpectedProblem = "The console failed while reading or storing it. The console's log has the cause.";

async function read(context: Context, subject: Inbox | Check): Promise<Outcome> {
  if (subject.kind === 'inbox') return { store: await compareInbox(context, subject), problem: null };
  const result = await runCheck(subject);
  return { store: async () => result, problem: null };
}

function failed({ log }: Context, { source, reading }: Inbox | Check, error: unknown): Outcome {
  const problem = isConsoleError(error) ? maskerFor(source.settings).text(error.message) : unexpectedProblem;
  if (problem === unexpectedProblem && reading?.problem !== problem)
    log.error({ source: source.name, error: loggableError(error) }, 'Reconciliation failed');
  return { store: async () => reading?.result ?? null, problem };
}

/** The source's inboxes and checks, `sharers` in all, share its budget. So a costly one is read less often. Returns the time that it took. */
async function refresh(outer: Context, subject: Inbox | Check, sharers: number): Promise<number> {
  const { source, kind, name, hash, settings } = subject;
  const startedAt = Date.now();
  const { errand } = currentCaller();
  const tookMs = (): number => Math.max(Date.now() - startedAt - errand.waitedMs, 0);
  let readingMs = 0;
  function record({ store, problem }: Outcome): Promise<void> {
    readingMs = tookMs();
    const restMs = (readingMs * sharers) / budgetOf(outer, source, 'reconciliation');
    return inTransaction(outer, async (context) => {
      if (!(await holdLease(context, leaseOf(source)))) return;
      const result = await store(context);
      const isBehind = problem === null && result !== null && 'caughtUp' in result && !result.caughtUp;
      const dueAt = new Date(context.now().getTime() + Math.max(restMs, isBehind ? 0 : settings.every));
      const reading = { hash, result, problem, readAt: context.now(), dueAt };
      const target = [reconciliations.sourceId, reconciliations.kind, reconciliations.name];
      await context.store
        .insert(reconciliations)
        .values({ sourceId: source.id, kind, name, ...reading })
        .onConflictDoUpdate({ target, set: reading });
    });
  }
  try {
    await record(await read(outer, subject));
  } catch (error) {
    await record(failed(outer, subject, error));
  }
  return readingMs;
}

/** The members of a group share one budget. Where all its shards read one inbox, they share that server's too. */
function groupBudgetOf(context: Context, { source, settings }: Inbox | Check): number {
  const members = settings.url === undefined ? [] : (context.groups.get(source.group ?? '')?.members ?? []);
  return budgetOf(context, source, 'reconciliation') / Math.max(new Set(members.map(leaseOf)).size, 1);
}

async function refreshDue(
  context: Context,
  lease: string,
  account: Account,
  signal: AbortSignal,
): Promise<void> {
  const sources = [...context.sources.values()].filter((source) => leaseOf(source) === lease);
  const isShared = sources.length > 1;
  const hasCredit = (): boolean => !isShared || account.fullness(context.now().getTime()) >= 0;
  // The lease is kept while the budget is spent, or another replica would spend it again.
  if ((isShared && !(await holdLease(context, lease))) || !hasCredit()) return;
  const { inboxes, checks } = await readSubjects(context, sources);
  const subjects = [...inboxes, ...checks];
  const dueAtOf = ({ reading }: Inbox | Check): number => reading?.dueAt.getTime() ?? 0;
  for (const subject of subjects.sort((a, b) => dueAtOf(a) - dueAtOf(b))) {
    const isDue = dueAtOf(subject) <= context.now().getTime();
    if (!isDue || signal.aborted || !hasCredit() || !(await holdLease(context, lease))) return;
    if (context.sources.get(subject.source.name) !== subject.source) continue;
    const tookMs = await withPurpose('background', () =>
      refresh(context, subject, subjects.length / sources.length),
    );
    account.charge(context.now().getTime(), tookMs, groupBudgetOf(context, subject));
  }
}

/** Each look reads the last result of every member, so a large group is looked at less often. */
const manyMembers = 50;

/** Compares each source with its inboxes, and runs its checks. */
export async function runReconciliation(context: Context, signal: AbortSignal): Promise<void> {
  function restsByLease(): Map<string, number> {
    const isLarge = ({ group = '' }: Source): boolean =>
      (context.groups.get(group)?.members.length ?? 0) > manyMembers;
    const sources = [...context.sources.values()].filter(hasReconciliation);
    return new Map(sources.map((source) => [leaseOf(source), isLarge(source) ? 3 * second : second / 2]));
  }
  await loopForEach(restsByLease, signal, (lease, restMs, stop) => {
    const account = openAccount();
    return repeat(context, restMs, stop, () => refreshDue(context, lease, account, stop));
  });
}
