import { parse } from 'yaml';
import { z } from 'zod';
import type { Capability } from '@/contract/api/operations';
import { repairSettings } from '@/contract/config/repairs';
import { isConsoleError } from '@/contract/errors';
import type { State } from '@/contract/states';
import { isStandby } from '@/outbox/postgres/changes/batch-transaction';
import { planChange, repairableStates, type RepairKind } from '@/outbox/postgres/changes/plan-change';
import { missingGrants, privilegesFor } from '@/outbox/postgres/changes/privileges';
import type { Transaction } from '@/outbox/postgres/connection';
import { proposeRepairs } from '@/outbox/postgres/discovery/propose-repairs';
import type { Mapping } from '@/outbox/postgres/mapping';
import type { Source } from '@/outbox/source';
import { isSourceError } from '@/outbox/source-error';
import { readOnlyReasons } from './check-request';

const repairs = (['replay', 'discard', 'purge'] as const).flatMap((kind) =>
  repairableStates[kind].map((state) => ({ kind, state })),
);

/** The grants that a repair lacks, or the reason why none would make it possible. */
async function grantsFor(
  transaction: Transaction,
  mapping: Mapping,
  kind: RepairKind,
  state: State,
): Promise<string[] | string> {
  try {
    return await transaction.savepoint(async () => {
      const change = await planChange(transaction, mapping, kind, state);
      return missingGrants(transaction, privilegesFor(change), change.insertion);
    });
  } catch (error) {
    if (!isConsoleError(error) || isSourceError(error, 'unreachable')) throw error;
    return error.message;
  }
}

async function readCapability(
  transaction: Transaction,
  mapping: Mapping,
  kind: RepairKind,
  state: State,
  proposal?: string,
): Promise<Capability> {
  const { settings } = mapping;
  const proposed =
    proposal === undefined
      ? mapping
      : { ...mapping, settings: { ...settings, ...z.object(repairSettings).parse(parse(proposal)) } };
  const grants = await grantsFor(transaction, proposed, kind, state);
  if (typeof grants === 'string') return { kind, state, unavailable: grants, yaml: null, grant: null };
  const needs = [
    !settings.writable && readOnlyReasons.setting,
    proposal !== undefined && `It has no \`${kind}\` setting.`,
    grants.length > 0 && "The console's database role lacks a privilege.",
  ];
  const yaml = [!settings.writable && 'writable: true', proposal].filter(Boolean).join('\n');
  return {
    kind,
    state,
    unavailable: needs.filter(Boolean).join(' ') || null,
    yaml: yaml || null,
    grant: grants.join('\n') || null,
  };
}

/** Each repair of each state: whether it can run, and otherwise the config and the grant that would let it. */
export function readCapabilities(source: Source): Promise<Capability[]> {
  return source.read(async (transaction, mapping) => {
    if (await isStandby(transaction))
      return repairs.map((repair) => ({
        ...repair,
        unavailable: readOnlyReasons.standby,
        yaml: null,
        grant: null,
      }));
    const proposal = source.settings.replay ? undefined : (await proposeRepairs(transaction, mapping)).replay;
    const capabilities = [];
    for (const { kind, state } of repairs)
      capabilities.push(
        await readCapability(transaction, mapping, kind, state, kind === 'replay' ? proposal : undefined),
      );
    return capabilities;
  });
}
