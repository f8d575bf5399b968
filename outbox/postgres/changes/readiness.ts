import { parse } from 'yaml';
import { z } from 'zod';
import { repairSettings } from '@/contract/config/repairs';
import { isConsoleError } from '@/contract/errors';
import { type Change, type Readiness, type ReadinessReport, readOnlyReasons } from '@/outbox/changes';
import type { Transaction } from '@/outbox/postgres/connection';
import { proposeRepairs } from '@/outbox/postgres/discovery/propose-repairs';
import type { Mapping } from '@/outbox/postgres/mapping';
import { isSourceError } from '@/outbox/source-error';
import { isStandby } from './batch-transaction';
import { planChange } from './plan-change';
import { missingGrants, privilegesFor } from './privileges';

async function readinessOf(transaction: Transaction, mapping: Mapping, change: Change): Promise<Readiness> {
  try {
    return await transaction.savepoint(async () => {
      const planned = await planChange(transaction, mapping, change);
      return { missingGrants: await missingGrants(transaction, privilegesFor(planned), planned.insertion) };
    });
  } catch (error) {
    if (!isConsoleError(error) || isSourceError(error, 'unreachable')) throw error;
    return { refusal: error.message };
  }
}

export async function readReadiness<C extends Change>(
  transaction: Transaction,
  mapping: Mapping,
  changes: C[],
): Promise<ReadinessReport<C>> {
  if (await isStandby(transaction))
    return {
      answers: changes.map((change) => ({ change, refusal: readOnlyReasons.standby })),
      proposals: {},
    };
  const proposedReplay = mapping.settings.replay
    ? undefined
    : (await proposeRepairs(transaction, mapping)).replay;
  const proposed = proposedReplay === undefined ? {} : z.object(repairSettings).parse(parse(proposedReplay));
  const assumed = { ...mapping, settings: { ...mapping.settings, ...proposed } };
  const answers = [];
  for (const change of changes)
    answers.push({ change, ...(await readinessOf(transaction, assumed, change)) });
  return { answers, proposals: { replay: proposedReplay } };
}
