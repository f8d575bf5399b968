import { second } from '@/contract/duration';
import { isConsoleError } from '@/contract/errors';
import { type Context, inTransaction } from '@/core/context';
import { holdLease } from '@/core/leases';
import { loggableError } from '@/core/loggable-error';
import { loopForEach } from '@/core/loop-for-each';
import { maskerFor } from '@/core/masking/masker';
import { repeat } from '@/core/repeat';
import type { Source } from '@/core/sources/source';
import { type CheckResult, type InboxResult, reconciliations } from '@/db/schema/reconciliation';
import { compareInbox } from './compare-inbox';
import { type Check, hasReconciliation, type Inbox, readSubjects } from './readings';
import { runCheck } from './run-check';

interface Outcome {
  store(context: Context): Promise<InboxResult | CheckResult | null>;
  problem: string | null;
}

const leaseOf = ({ id }: Source): string => `reconciliation ${id}`;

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

/** The source's inboxes and checks, `sharers` in all, share its budget. So a costly one is read less often. */
async function refresh(outer: Context, subject: Inbox | Check, sharers: number): Promise<void> {
  const { source, kind, name, hash, settings } = subject;
  const startedAt = Date.now();
  function record({ store, problem }: Outcome): Promise<void> {
    const restMs = ((Date.now() - startedAt) * sharers) / source.settings.sampling.budget;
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
}

async function refreshDue(context: Context, source: Source, signal: AbortSignal): Promise<void> {
  const { inboxes, checks } = await readSubjects(context, [source]);
  const subjects = [...inboxes, ...checks];
  for (const subject of subjects) {
    const isDue = !subject.reading || subject.reading.dueAt <= context.now();
    if (isDue && !signal.aborted && (await holdLease(context, leaseOf(source))))
      await refresh(context, subject, subjects.length);
  }
}

/** Compares each source with its inboxes, and runs its checks. */
export async function runReconciliation(context: Context, signal: AbortSignal): Promise<void> {
  const names = (): [string, true][] =>
    [...context.sources.values()].filter(hasReconciliation).map(({ name }) => [name, true]);
  await loopForEach(names, signal, (name, _, stop) =>
    repeat(context, second / 2, stop, async () => {
      const source = context.sources.get(name);
      if (source) await refreshDue(context, source, stop);
    }),
  );
}
