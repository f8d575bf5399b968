import { sql } from 'drizzle-orm';
import type { Check } from '@/contract/api/doctor';
import { isConsoleError } from '@/contract/errors';
import type { Change } from '@/outbox/changes';
import { isStandby } from '@/outbox/postgres/changes/batch-transaction';
import { statementsOf } from '@/outbox/postgres/changes/change-steps';
import { planChange } from '@/outbox/postgres/changes/plan-change';
import type { PlannedChange } from '@/outbox/postgres/changes/planned-change';
import { missingGrants, privilegesFor } from '@/outbox/postgres/changes/privileges';
import type { Transaction } from '@/outbox/postgres/connection';
import type { Mapping } from '@/outbox/postgres/mapping';
import { whyReadOnly } from './check-tables';
import { finding, orPassed, refusalOf, tablesOf } from './finding';

interface CheckedRepair extends Change {
  /** What the doctor's messages call this repair. */
  subject: string;
  /** Whether the config has a setting for it. If not, its grant may have been left out on purpose. */
  configured: boolean;
}

function repairsOf({ settings: { replay, discard, retention, writable }, states }: Mapping): CheckedRepair[] {
  const undelivered = states.dead ? 'dead' : 'pending';
  const replayed =
    (['dead', 'sent', 'retrying', 'inFlight'] as const).find((state) => states[state]) ?? 'sent';
  const ownActions = (['sent', 'inFlight', 'retrying'] as const).filter((state) => {
    const own = replay?.from[state];
    return own && !('unavailable' in own) && states[state];
  });
  const repairs: (CheckedRepair | false | undefined)[] = [
    replay && { subject: '`replay`', repair: 'replay', state: replayed, configured: true },
    ...ownActions.map((state): CheckedRepair => ({
      subject: `\`replay.from.${state}\``,
      repair: 'replay',
      state,
      configured: false,
    })),
    discard && { subject: '`discard`', repair: 'discard', state: undelivered, configured: true },
    retention && { subject: '`retention`', repair: 'purge', state: 'sent', configured: true },
    writable &&
      !discard &&
      states[undelivered] && {
        subject: 'A discard',
        repair: 'discard',
        state: undelivered,
        configured: false,
      },
    writable &&
      !retention &&
      states.sent && { subject: 'A purge', repair: 'purge', state: 'sent', configured: false },
  ];
  return repairs.filter((checked) => typeof checked === 'object');
}

async function checkChange(
  transaction: Transaction,
  change: PlannedChange,
  { subject, configured }: CheckedRepair,
  writable: boolean,
): Promise<Check[]> {
  const grants = await missingGrants(transaction, privilegesFor(change), change.insertion);
  const findings =
    grants.length > 0
      ? [
          finding(
            'grants',
            writable && configured ? 'error' : 'note',
            `${subject} needs a grant that this role lacks.`,
            grants,
          ),
        ]
      : [];
  // The server compiles a statement before it checks privileges, so a missing grant hides no other fault.
  for (const statement of statementsOf(transaction, change)) {
    const refusal = await refusalOf(transaction, sql`explain ${statement}`);
    if (!refusal || (refusal.failure === 'denied' && grants.length > 0)) continue;
    return [
      ...findings,
      finding(
        'repairs',
        configured || change.action !== 'delete' ? 'error' : 'note',
        `${subject} would fail: ${refusal.message}.`,
      ),
    ];
  }
  return findings;
}

async function checkRepair(
  transaction: Transaction,
  mapping: Mapping,
  checked: CheckedRepair,
): Promise<Check[]> {
  const { writable, preset } = mapping.settings;
  let change: PlannedChange;
  try {
    change = await planChange(transaction, mapping, checked);
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    if (error.code !== 'not-supported')
      return [finding('repairs', 'error', `${checked.subject} would fail: ${error.message}`)];
    // Only a note if a preset's variant does not allow the repair, or its state is not mapped yet.
    const isAskedFor =
      checked.configured &&
      writable &&
      (checked.repair === 'purge' || (!preset && checked.state in mapping.states));
    return [
      finding('repairs', isAskedFor ? 'error' : 'note', `${checked.subject} cannot run: ${error.message}`),
    ];
  }
  return checkChange(transaction, change, checked, writable);
}

/** Reports a missing INSERT grant now. Otherwise it would be noticed only when deleted rows need restoring. */
async function checkRestore(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  const grants = await missingGrants(
    transaction,
    tablesOf(mapping).map(({ table }) => ({ table, name: 'INSERT' })),
  );
  if (grants.length === 0) return [];
  return [finding('grants', 'note', 'A restore of deleted rows needs a grant that this role lacks.', grants)];
}

/** Has the server plan each repair for no rows, and names the least grants that each one lacks. */
export async function checkRepairs(transaction: Transaction, mapping: Mapping): Promise<Check[]> {
  // Nothing can be repaired here, which checkServer and checkTables already report.
  if (whyReadOnly(mapping.main.table) || (await isStandby(transaction))) return [];
  const findings: Check[] = [];
  for (const checked of repairsOf(mapping))
    findings.push(...(await checkRepair(transaction, mapping, checked)));
  const { writable, replay, unavailable } = mapping.settings;
  if (writable) findings.push(...(await checkRestore(transaction, mapping)));
  if (!writable)
    findings.push(finding('repairs', 'note', 'The source is read-only: it does not say `writable: true`.'));
  else if (!replay)
    findings.push(finding('repairs', 'note', unavailable.replay ?? 'The source has no `replay` setting.'));
  return orPassed('repairs', findings, 'Each repair compiles, and this role has the grants for it.');
}
