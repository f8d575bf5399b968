import { parse } from 'yaml';
import { z } from 'zod';
import { repairSettings } from '@/contract/config/repairs';
import { sourceSettings } from '@/contract/config/source';
import type { DiscoveredOutbox, DiscoveredOutboxes, DiscoveryRequest, Proposals } from '@/outbox/discovery';
import { connect, type Connection, type Transaction } from '@/outbox/postgres/connection';
import { checkRepairs } from '@/outbox/postgres/doctor/check-repairs';
import { type Mapping, resolveMapping } from '@/outbox/postgres/mapping';
import { applyPresets } from '@/outbox/presets/apply-preset';
import { isSourceError } from '@/outbox/source-error';
import { asGroup } from './alike-tables';
import { findOutboxes, type FoundOutbox } from './find-outboxes';
import { proposeRepairs } from './propose-repairs';
import { findRelayQueries } from './relay-query/seen-queries';

/** A preset's other tables may be closed to this role. The doctor says so; the source is still worth printing. */
async function unlessRefused<T>(
  connection: Connection,
  read: (transaction: Transaction) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await connection.read(read);
  } catch (error) {
    if (isSourceError(error) && error.failure !== 'unreachable') return undefined;
    throw error;
  }
}

/** The grants that the doctor would ask for, once the source is writable and has the proposed repairs. */
async function grantsFor(
  transaction: Transaction,
  mapping: Mapping,
  { replay, discard }: Proposals,
): Promise<string[]> {
  const repairs = z.object(repairSettings).parse(parse([replay, discard].join('\n')) ?? {});
  const checks = await checkRepairs(transaction, {
    ...mapping,
    settings: { ...mapping.settings, ...repairs, writable: true },
  });
  return [...new Set(checks.flatMap((check) => (check.code === 'grants' && check.sql?.split('\n')) || []))];
}

async function describe(connection: Connection, url: string, outbox: FoundOutbox): Promise<DiscoveredOutbox> {
  const { shape, label, settings, notes, library, replayed, isFromRelayQuery } = outbox;
  const { config } = applyPresets({ sources: { found: { url, ...settings } } });
  const parsed = sourceSettings.parse((config as { sources: { found: unknown } }).sources.found);
  const repairs = await unlessRefused(connection, async (transaction) => {
    const mapping = await resolveMapping(transaction, parsed);
    const proposals = await proposeRepairs(transaction, mapping, replayed);
    return { proposals, grants: await grantsFor(transaction, mapping, proposals) };
  });
  const relayQueries =
    library || isFromRelayQuery
      ? []
      : await unlessRefused(connection, (transaction) => findRelayQueries(transaction, shape));
  const described = {
    table: shape.qualified,
    nameParts: [shape.schema === 'public' ? undefined : shape.schema, shape.name, label].filter(
      (part) => part !== undefined,
    ),
    settings,
    notes,
    library,
    isFromRelayQuery,
    proposals: repairs?.proposals ?? {},
    grants: repairs?.grants ?? [],
    relayQueries: relayQueries ?? [],
  };
  return outbox.group ? asGroup(described, shape, outbox.group, label) : described;
}

/** Finds and maps the outboxes of a database, or only the named tables. It only reads. */
export async function discoverOutboxes(url: string, request: DiscoveryRequest): Promise<DiscoveredOutboxes> {
  const connection = connect({ url });
  try {
    const { outboxes: found, leftOut } = await findOutboxes(connection, request);
    const outboxes: DiscoveredOutbox[] = [];
    for (const outbox of found) outboxes.push(await describe(connection, url, outbox));
    return { outboxes, leftOut };
  } finally {
    await connection.close();
  }
}
