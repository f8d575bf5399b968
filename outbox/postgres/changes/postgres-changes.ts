import { minute } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { type ChangePlan, type Changes, readOnlyReasons } from '@/outbox/changes';
import type { Transaction } from '@/outbox/postgres/connection';
import { readCandidates, readOvertaken } from '@/outbox/postgres/dry-run/candidates';
import { readCutoffs } from '@/outbox/postgres/dry-run/conditions';
import { readRowTexts, readSamples } from '@/outbox/postgres/dry-run/samples';
import { estimateWalBytes, readTableSize } from '@/outbox/postgres/dry-run/sizes';
import { otherUniqueIndexes } from '@/outbox/postgres/side-effects';
import type { SourceDatabase } from '@/outbox/postgres/source-database';
import { allOf, render } from '@/outbox/postgres/sql';
import { isStandby } from './batch-transaction';
import { explainChange, statementsOf } from './change-steps';
import { holdsJson } from './content';
import { describeChange } from './describe-change';
import { findMoved, findRows } from './find-rows';
import { countBacklog, readReplicationLag } from './lag';
import { datesClaims } from './live-claims';
import { checkIds } from './locate-rows';
import { planChange, repairScope } from './plan-change';
import { changeSummaryOf, type PlannedChange, referenceTo } from './planned-change';
import { type Privilege, privilegesFor, readAccess } from './privileges';
import { readReadiness } from './readiness';
import { resolveSelection } from './selection';
import { tablesOf } from './whole-tables';

/** `besides` has what further statements of the same batches need. */
export async function describePlan(
  transaction: Transaction,
  planned: PlannedChange,
  keepsImages: boolean,
  besides: Privilege[] = [],
): Promise<ChangePlan> {
  const access = await readAccess(transaction, [...privilegesFor(planned), ...besides], planned.insertion);
  if (access.missingGrants.length === 0) await explainChange(transaction, planned);
  return {
    ...access,
    changeSummary: changeSummaryOf(planned),
    statements: statementsOf(transaction, planned, keepsImages).map((statement) => render(statement).text),
    uniqueIndexes: await otherUniqueIndexes(transaction, planned.scope.table),
    description: describeChange(planned),
    hasAggregates: planned.scope.columns.aggregate !== undefined,
    datesClaims: datesClaims(planned.scope),
  };
}

export function postgresChanges({ read, connection }: SourceDatabase): Changes {
  return {
    readiness: (changes) => read((transaction, mapping) => readReadiness(transaction, mapping, changes)),

    check: (selection) =>
      read(async (transaction, mapping) => {
        if (await isStandby(transaction)) throw new ConsoleError('not-supported', readOnlyReasons.standby);
        await planChange(transaction, mapping, selection);
        const { scope } = resolveSelection(mapping, selection);
        if (selection.ids) await checkIds(transaction, scope.table, selection.ids);
      }),

    cutoffs: (age, agesByType) => connection.read((transaction) => readCutoffs(transaction, age, agesByType)),

    plan: (change, keepsImages) =>
      read(async (transaction, mapping) =>
        describePlan(transaction, await planChange(transaction, mapping, change), keepsImages),
      ),

    select: (selection, consume) =>
      read(
        (transaction, mapping) => consume(readCandidates(transaction, resolveSelection(mapping, selection))),
        {
          statementMs: minute,
          idleMs: minute,
        },
      ),

    overtaken: (selection, onId) =>
      read((transaction, mapping) =>
        readOvertaken(transaction, mapping, resolveSelection(mapping, selection), onId),
      ),

    samples: (change, ids) =>
      read(async (transaction, mapping) =>
        readSamples(transaction, await planChange(transaction, mapping, change), ids),
      ),

    tables: () => read(async (_, mapping) => tablesOf(mapping).map(referenceTo)),

    texts: (selection, most) =>
      read(
        (transaction, mapping) => {
          const { scope, condition } = resolveSelection(mapping, selection);
          return readRowTexts(transaction, scope, allOf(scope.predicate, condition), most);
        },
        { statementMs: minute },
      ),

    holdsJson: (change, exceptId) =>
      read((transaction, mapping) => {
        const scope = repairScope(mapping, change);
        const others = scope.table.oid === mapping.main.table.oid ? [mapping.main] : [scope, mapping.main];
        return holdsJson(transaction, scope, others, exceptId);
      }),

    logBytes: (change, volume) =>
      read(async (transaction, mapping) =>
        estimateWalBytes(await readTableSize(transaction, repairScope(mapping, change).table), volume),
      ),

    locate: (changeSummary, ids, replay) =>
      read((transaction, mapping) => findRows(transaction, mapping, changeSummary, ids, replay)),
    findMoved: (messageIds) => read((transaction, mapping) => findMoved(transaction, mapping, messageIds)),
    backlog: (most) => read((transaction, mapping) => countBacklog(transaction, mapping, most)),
    replicationLag: () => connection.read(readReplicationLag),
  };
}
