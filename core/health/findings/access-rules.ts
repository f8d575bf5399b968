import { type Finding, sourcePath } from '@/contract/health';
import { countOf } from '@/contract/wording';
import { answered, type ReadFailure } from '@/core/health/sampler/state';
import { conditions } from '@/core/health/sampler/track-changes';
import type { LockHolder, ProbeName } from '@/outbox/health-answers';
import { asSentence, backendEvidence, backendName, type Facts, lasted, type Rule } from './facts';

const doctorLink = ({ name }: Facts): Finding['link'] => ({
  label: 'Open the doctor',
  path: sourcePath(name, '/doctor'),
});

function errorIn({ state }: Facts, probes: ProbeName[]): string | undefined {
  return probes.flatMap((name) => {
    const reading = state.readings[name];
    return reading && 'failed' in reading && reading.failed ? [reading.reason] : [];
  })[0];
}

const remedies = {
  connection:
    "Check that the database is up, and that the source's `url` is right. The console keeps trying.",
  privilege:
    "Give the console's role the right to read the table. The doctor prints the least grant that would do.",
  mapping: 'Make the mapping fit the table. The doctor names each part that does not.',
};

export const unreachable: Rule = (facts) => {
  const error = errorIn(facts, ['backlog', 'ages', 'dead']);
  const failure: ReadFailure | undefined =
    facts.state.failure ?? (error ? { kind: 'mapping', message: error } : undefined);
  if (!failure || failure.kind === 'lock') return undefined;
  return {
    code: 'unreachable',
    severity: 'critical',
    message: `The source cannot be read. ${asSentence(failure.message.charAt(0).toUpperCase() + failure.message.slice(1))}`,
    evidence: ['Until it can, nothing is known about its relay: it may be working or not.'],
    nextStep: remedies[failure.kind],
    link: failure.kind === 'connection' ? undefined : doctorLink(facts),
  };
};

export const misMapped: Rule = (facts) => {
  const { state, raised } = facts;
  // A role may be kept from the rows' errors on purpose.
  const probes = (Object.keys(state.readings) as ProbeName[]).filter((name) => name !== 'errors');
  const problem = state.mappingProblem ?? errorIn(facts, probes);
  if (!problem || state.failure || raised.has('unreachable')) return undefined;
  return {
    code: 'mis-mapped',
    severity: 'warning',
    message: `A part of the mapping does not fit the table: ${asSentence(problem)}`,
    evidence: ['The backlog and the dead rows do not depend on that part, and are still counted.'],
    nextStep: remedies.mapping,
    link: doctorLink(facts),
  };
};

/** Strongest first. Each of them stops every insert and update. */
const writeBlockingModes = ['AccessExclusiveLock', 'ExclusiveLock', 'ShareRowExclusiveLock', 'ShareLock'];
const rowLockingModes = ['RowShareLock', 'RowExclusiveLock'];

const tableLockOf = ({ modes }: LockHolder): string | undefined =>
  writeBlockingModes.find((mode) => modes.includes(mode));

export const lockBlocked: Rule = (facts) => {
  const { state, settings, headline } = facts;
  const { lockedAfter, stoppedAfter } = settings.thresholds;
  const { locks = [], role = '' } = answered(state, 'activity')?.answer ?? {};
  const weAreBlocked = state.failure?.kind === 'lock';
  const heldFor = (holder: LockHolder): ReturnType<typeof lasted> =>
    lasted(facts, conditions.lock(holder), holder.seconds);
  const roots = locks.filter(({ waits }) => !waits);
  const blocker = roots.find(
    (holder) =>
      (holder.waiters > 0 || tableLockOf(holder)) && (weAreBlocked || heldFor(holder).ms >= lockedAfter),
  );
  // A relay that skips locked rows never waits for them, so only their age shows that someone has locked them.
  const rowsWait = state.due.length > 0 && (headline.dueAgeSeconds.value ?? 0) * 1000 >= stoppedAfter;
  const suspect = roots.find(
    (holder) =>
      rowsWait &&
      holder.modes.some((mode) => rowLockingModes.includes(mode)) &&
      heldFor(holder).ms >= stoppedAfter,
  );
  const holder = blocker ?? suspect;
  const common = {
    code: 'lock-blocked',
    severity: blocker || weAreBlocked ? 'critical' : 'warning',
  } as const;
  if (!holder) {
    if (!weAreBlocked) return undefined;
    return {
      ...common,
      message: 'A lock keeps the console from reading the table.',
      evidence: [
        'No backend was seen to hold it. It may be on a table behind a view, or belong to a prepared transaction.',
      ],
      nextStep: 'Look for a migration that is running, and at `pg_locks` and `pg_prepared_xacts`.',
    };
  }
  const tableLock = tableLockOf(holder);
  const held = tableLock ? `a lock on the table (${tableLock})` : 'locks in the table';
  const effect =
    holder.waiters > 0 ? `, and ${countOf(holder.waiters, 'backend is', 'backends are')} waiting for it` : '';
  const { evidence, sql } = backendEvidence(holder, role);
  if (!blocker)
    evidence.push(
      'Due rows have waited as long. A relay that skips locked rows passes over any that it holds.',
    );
  return {
    ...common,
    message: `The transaction of ${backendName(holder)} has been open ${heldFor(holder).words} with ${held}${effect}.`,
    evidence,
    sql,
    nextStep: `Have its owner commit or end it. As a last resort, \`select pg_terminate_backend(${holder.pid})\` rolls it back.`,
  };
};
