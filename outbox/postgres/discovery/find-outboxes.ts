import { sql } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { Table } from '@/outbox/postgres/catalog';
import type { Connection, Transaction } from '@/outbox/postgres/connection';
import { type Recognition, recognizePreset } from '@/outbox/presets/recognize-preset';
import type { DiscoveryRequest } from '@/outbox/discovery';
import { isSourceError } from '@/outbox/source-error';
import { type AlikeTables, columnsKeyOf, findAlikeTables, sampledBeside } from './alike-tables';
import { type InferredSource, inferSource } from './infer-source';
import { assume, leaveOpen, listOf } from './inference';
import { deadLetterTableOf, isOutbox, isWorkQueue } from './is-outbox';
import { polledTables } from './relay-query/polled-tables';
import { withRealNames } from './relay-query/resolve-names';
import { readRelayQuery, type RelayStatement } from './relay-query/read-relay-query';
import { listShapes, type Shape, shapesNamed } from './shapes';

export interface FoundOutbox extends InferredSource {
  shape: Shape;
  /** The library whose preset it gets. */
  library?: string;
  /** What distinguishes it from other sources in the same table, such as its queue. */
  label?: string;
  /** Its mapping comes from the relay's query. */
  isFromRelayQuery?: boolean;
  /** The tables that it stands for. */
  group?: AlikeTables;
}

export interface Findings {
  outboxes: FoundOutbox[];
  /** A sentence for each outbox that could not be mapped, saying why and what to do. */
  leftOut: string[];
}

interface Candidate {
  shape: Shape;
  recognition?: Recognition;
  /** The relay's query, if it polls this table. It says more than a likeness to a library does. */
  statement?: RelayStatement;
}

/** A Table made without a query. Recognizing a preset needs only column names, and there may be thousands of tables. */
function outlineOf({ oid, qualified, columns }: Shape): Table {
  const named = columns.map((column) => ({ ...column, sql: sql.raw(column.quoted), type: column.kind }));
  return {
    oid,
    name: qualified,
    sql: sql.raw(qualified),
    kind: 'table',
    columns: named,
    key: [],
    keyIsUnique: false,
    isPlain: false,
  };
}

/** A name without a schema can mean the tables of a group. */
async function shapesMeant(transaction: Transaction, name: string): Promise<Shape[]> {
  const shapes = await shapesNamed(transaction, name);
  if (shapes.length === 0)
    throw new ConsoleError('not-found', `This database has no table or view named ${name}.`);
  if (shapes.length === 1) return shapes;
  const { groups } = await findAlikeTables(transaction, shapes, columnsKeyOf);
  const inGroups = new Set(groups.flatMap((group) => group.shapes));
  const meant = shapes.filter((shape) => shape.schema === 'public' || inGroups.has(shape));
  if (meant.length > 0) return meant;
  throw new ConsoleError(
    'invalid-input',
    `${name} could mean ${listOf(shapes.map(({ qualified }) => qualified))}. Name one with its schema.`,
  );
}

async function namedCandidate(transaction: Transaction, shape: Shape): Promise<Candidate> {
  const recognition = await recognizePreset(transaction, outlineOf(shape), { named: true });
  if (recognition?.kind === 'sideTable')
    throw new ConsoleError(
      'invalid-input',
      `${shape.qualified} is not an outbox: it is where ${recognition.library} holds ${recognition.holds}.`,
    );
  return { shape, recognition };
}

async function listCandidates(transaction: Transaction, shapes: Shape[]): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  for (const shape of shapes)
    candidates.push({ shape, recognition: await recognizePreset(transaction, outlineOf(shape)) });
  return candidates;
}

/** A database with no outbox is searched for other queues. */
function outboxesAmong(candidates: Candidate[]): Candidate[] {
  const shapes = candidates.map(({ shape }) => shape);
  const outboxes = candidates.filter(({ shape, recognition }) =>
    recognition ? recognition.kind === 'outbox' : isOutbox(shape, shapes),
  );
  return outboxes.length > 0
    ? outboxes
    : candidates.filter(({ shape, recognition }) => !recognition && isWorkQueue(shape));
}

async function mapCandidate(
  connection: Connection,
  { shape, recognition, statement }: Candidate,
  deadLetters?: Shape,
): Promise<FoundOutbox[]> {
  const found: FoundOutbox[] =
    recognition?.kind === 'outbox'
      ? recognition.sources.map(({ label, settings, notes, questions }) => ({
          shape,
          library: recognition.library,
          label,
          settings,
          notes: [...notes.map(assume), ...questions.map((text) => leaveOpen([], text))],
        }))
      : [
          {
            shape,
            isFromRelayQuery: !!statement,
            ...(await connection.read((transaction) =>
              inferSource(transaction, shape, { deadLetters, statement }),
            )),
          },
        ];
  const hiding = [shape, deadLetters].find((one) => one?.hidesRows);
  if (!hiding) return found;
  const text = `Row-level security hides rows of ${hiding.qualified} from this role, so reads fail rather than count too few. Use a role with BYPASSRLS, or set rowSecurity to accept to count only what this role sees.`;
  return found.map((outbox) => ({ ...outbox, notes: [...outbox.notes, leaveOpen([], text)] }));
}

/** A group is mapped from one of its tables: one that can be read and, if there is such, that the relay's query names. */
function oneForEachGroup(
  candidates: Candidate[],
  groups: AlikeTables[],
): (Candidate & { group?: AlikeTables })[] {
  const groupOf = new Map(groups.flatMap((group) => group.shapes.map(({ oid }) => [oid, group] as const)));
  return candidates.flatMap((candidate) => {
    const group = groupOf.get(candidate.shape.oid);
    if (!group) return [candidate];
    if (group.shapes[0]?.oid !== candidate.shape.oid) return [];
    const readable = candidates.filter(
      ({ shape }) => groupOf.get(shape.oid) === group && shape.grants.length === 0,
    );
    const chosen = readable.find(({ statement }) => statement) ?? readable[0] ?? candidate;
    return [{ ...chosen, group, shape: { ...chosen.shape, alike: sampledBeside(chosen.shape, group) } }];
  });
}

/** The outboxes of a database, or only the named tables. One that cannot be read does not stop the rest. */
export async function findOutboxes(
  connection: Connection,
  { tables = [], relayQuery }: DiscoveryRequest,
): Promise<Findings> {
  const pasted = relayQuery && (await readRelayQuery(relayQuery));
  const { all, named } = await connection.read(async (transaction) => {
    const chosen: Candidate[] = [];
    for (const name of tables)
      for (const shape of await shapesMeant(transaction, name))
        chosen.push(await namedCandidate(transaction, shape));
    return { all: await listCandidates(transaction, await listShapes(transaction)), named: chosen };
  });
  const shapes = all.map(({ shape }) => shape);
  const taken = outboxesAmong(all);
  const outboxes = taken.map(({ shape }) => shape);
  const wereNamed = named.length > 0;
  const wanted = new Map((wereNamed ? named : taken).map((candidate) => [candidate.shape.oid, candidate]));
  if (pasted) {
    const among = wereNamed ? named.map(({ shape }) => shape) : shapes;
    const statement = withRealNames(pasted, among, wereNamed ? among : outboxes);
    for (const shape of polledTables(statement, among, (one) => outboxes.includes(one), { wereNamed }))
      wanted.set(shape.oid, { shape, statement });
  }
  const unclaimed = all.filter(({ recognition }) => !recognition).map(({ shape }) => shape);

  const deadLettersOf = ({ shape, recognition }: Candidate): Shape | undefined =>
    recognition ? undefined : deadLetterTableOf(shape, outboxes, unclaimed);
  const recognitions = new Map([...all, ...named].map(({ shape, recognition }) => [shape.oid, recognition]));
  const { groups, sentences } = await connection.read((transaction) =>
    findAlikeTables(
      transaction,
      [...wanted.values()].map(({ shape }) => shape),
      (shape) => {
        const recognition = recognitions.get(shape.oid);
        const sources = recognition?.kind === 'outbox' ? recognition.sources : [];
        return [
          columnsKeyOf(shape),
          columnsKeyOf(deadLettersOf({ shape, recognition })),
          sources.map(({ settings }) => [settings.preset, settings.with]),
        ];
      },
    ),
  );

  const findings: Findings = { outboxes: [], leftOut: sentences };
  for (const { group, ...candidate } of oneForEachGroup([...wanted.values()], groups)) {
    const { shape } = candidate;
    const closed = (group?.shapes ?? [shape]).filter(({ grants }) => grants.length > 0);
    for (const { qualified, grants } of closed) {
      const fate = shape.grants.length > 0 ? 'is left out' : 'will show as unreachable';
      findings.leftOut.push(
        `${qualified} ${fate}, because this role may not read it. That takes: ${grants.join(' ')}`,
      );
    }
    if (shape.grants.length > 0) continue;
    try {
      const mapped = await mapCandidate(connection, candidate, deadLettersOf(candidate));
      findings.outboxes.push(...mapped.map((outbox) => ({ ...outbox, group })));
    } catch (error) {
      if (!isSourceError(error) || error.failure === 'unreachable') throw error;
      findings.leftOut.push(`${shape.qualified} is left out, because reading it failed: ${error.message}.`);
    }
  }
  return findings;
}
