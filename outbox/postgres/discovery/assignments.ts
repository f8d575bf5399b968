import { plainColumnName } from '@/contract/config/mapped-fields';
import type { TimeColumn } from '@/contract/config/mapping';
import type { SourceSettings } from '@/contract/config/source';
import { type Expression, lastName, type Node, nodesIn, parseExpression } from '@/outbox/postgres/parser';
import { conditionOf, constantIn, nonNullColumnOf, operandsOf, valueOf } from './conditions';
import type { Shape, ShapeColumn } from './shapes';
import { meaningOf } from './status-meaning';
import { columnsFor, isTimestamp } from './vocabulary';

/** The SQL expression that each column is set to. */
export type Assignments = Map<ShapeColumn, string>;

export function assignmentTexts(assignments: Assignments): string[] {
  return [...assignments].map(([{ quoted }, expression]) => `${quoted} = ${expression}`);
}

export function expressionOf(mapped: TimeColumn | undefined): string | undefined {
  return typeof mapped === 'object' ? mapped.column : mapped;
}

function writableColumn({ columns }: Shape, name: string | undefined): ShapeColumn | undefined {
  return columns.find((column) => column.name === name && !column.generated);
}

/** The column behind a mapped expression, if it is nothing but a column that can be written. */
export function mappedColumn(shape: Shape, mapped: TimeColumn | undefined): ShapeColumn | undefined {
  return writableColumn(shape, plainColumnName(expressionOf(mapped) ?? ''));
}

/** The present moment, as this mapped time stores it. */
export function nowAs(mapped: TimeColumn | undefined): string {
  if (typeof mapped !== 'object') return 'now()';
  return `floor(extract(epoch from now())${{ s: '', ms: ' * 1000', us: ' * 1000000' }[mapped.epoch]})`;
}

/** Whether a time is worked out from the clock with nothing subtracted, so that `now()` is not past it. */
function isNowOrLater(time: Node): boolean {
  const nodes = nodesIn(time);
  const readsClock = (node: Node): boolean =>
    ('FuncCall' in node && lastName(node.FuncCall.funcname) === 'now') ||
    ('SQLValueFunction' in node && node.SQLValueFunction.op === 'SVFOP_CURRENT_TIMESTAMP');
  const subtracts = (node: Node): boolean =>
    ('A_Expr' in node ? lastName(node.A_Expr.name) : constantIn(node))?.includes('-') ?? false;
  return nodes.some(readsClock) && !nodes.some(subtracts);
}

/** `coalesce(claimed_at, '-infinity') < ...`, with any fixed time as the fallback. */
function countsNullAsLongAgo({ node }: Expression): boolean {
  const fallback = nodesIn(node)
    .find((one) => 'CoalesceExpr' in one)
    ?.CoalesceExpr.args?.at(-1);
  return nodesIn(fallback).some((one) =>
    /^'?(-infinity|epoch|0'?$|[01]\d{3}-|2000-)/.test(constantIn(one) ?? ''),
  );
}

/** The table without the columns that hold the message itself, which no proposal may write to. */
function deliveryColumnsOf(shape: Shape, { columns, key = [] }: SourceSettings): Shape {
  const { dueAt, finishedAt, leaseUntil, attempts, error, ...described } = columns;
  const data = [
    ...Object.values(described).map((mapped) => mappedColumn(shape, mapped)),
    ...columnsFor(
      shape,
      'payload',
      'headers',
      'eventType',
      'destination',
      'aggregate',
      'messageId',
      'tenant',
    ),
  ];
  const isDue = (column: ShapeColumn): boolean => column === mappedColumn(shape, dueAt);
  const isDelivery = (column: ShapeColumn): boolean =>
    isDue(column) || !(data.includes(column) || key.includes(column.name));
  return { ...shape, columns: shape.columns.filter(isDelivery) };
}

/** One way to make a condition true. */
function satisfy(predicate: Expression, { columns }: SourceSettings, shape: Shape): Assignments | undefined {
  const stamped = writableColumn(shape, nonNullColumnOf(predicate));
  if (stamped) return isTimestamp(stamped) ? new Map([[stamped, 'now()']]) : undefined;
  const condition = conditionOf(predicate);
  const column = writableColumn(shape, condition?.column);
  if (!condition || !column) return undefined;
  if ('literals' in condition) {
    const { literals } = condition;
    const literal = literals.find((one) => meaningOf(valueOf(one)) === 'pending') ?? literals[0];
    return literal === undefined ? undefined : new Map([[column, literal]]);
  }
  const time = [columns.dueAt, columns.leaseUntil].find((one) => mappedColumn(shape, one) === column);
  if (time || isTimestamp(column)) {
    if (isNowOrLater(condition.below)) return new Map([[column, nowAs(time)]]);
    return !column.notNull && countsNullAsLongAgo(predicate) ? new Map([[column, 'NULL']]) : undefined;
  }
  const counters = [mappedColumn(shape, columns.attempts), ...columnsFor(shape, 'attempts')];
  return counters.includes(column) ? new Map([[column, '0']]) : undefined;
}

/**
 * Picks among the sides of an OR: prefer a pending status to a retrying one, and resetting attempts to
 * removing their limit.
 */
function isFirstAttempt(assignments: Assignments): boolean {
  const values = [...assignments.values()];
  const meanings = values.map((value) => meaningOf(valueOf(value)));
  return meanings.includes('pending') || (values.includes('0') && meanings.every((meaning) => !meaning));
}

/** The operands of a state's outermost AND. None for a state that is unmapped or has a table of its own. */
async function operandsOfState(rows: string | object | undefined): Promise<Expression[]> {
  return typeof rows === 'string' ? operandsOf(await parseExpression(rows), 'and') : [];
}

/** The assignments that put a row in a state, or undefined if they cannot be worked out from its predicate. */
export async function assignmentsInto(
  state: 'pending' | 'discarded',
  settings: SourceSettings,
  shape: Shape,
): Promise<Assignments | undefined> {
  const { [state]: target, ...rest } = settings.states;
  if (typeof target !== 'string') return undefined;
  const origins = state === 'pending' ? Object.values(rest) : [settings.states.dead, settings.states.pending];
  const others = await Promise.all(origins.filter((rows) => typeof rows === 'string').map(operandsOfState));
  const origin = settings.states.dead ?? settings.states.pending;
  const holdsAlready = origin === target ? [] : await operandsOfState(origin);

  function solve(predicate: Expression): Assignments | undefined {
    if (predicate.and) {
      const solved = predicate.and.map(solve);
      return solved.every((one) => one !== undefined)
        ? new Map(solved.flatMap((one) => [...one]))
        : undefined;
    }
    const isAmong = (operands: Expression[]): boolean => operands.some(({ text }) => text === predicate.text);
    // A condition that every state shares, such as a tenant, needs no assignment.
    if (constantIn(predicate.node) === 'true' || (others.length > 0 && others.every(isAmong)))
      return new Map();
    const options = predicate.or?.map(solve) ?? [
      satisfy(predicate, settings, deliveryColumnsOf(shape, settings)),
    ];
    const found = options.filter((one) => one !== undefined);
    return found.find(isFirstAttempt) ?? found[0] ?? (isAmong(holdsAlready) ? new Map() : undefined);
  }
  return solve(await parseExpression(target));
}

/**
 * Resets the other columns that a relay may check before it takes a row: attempts, due time, claim and
 * earlier outcome.
 */
export async function resetsForReplay(
  { columns, states: { dead } }: SourceSettings,
  shape: Shape,
): Promise<Assignments> {
  // If having an error is part of the dead predicate, the error is cleared, or the row would still look dead once sent.
  const error = mappedColumn(shape, columns.error);
  const marksDead = (await operandsOfState(dead)).some((one) => nonNullColumnOf(one) === error?.name);
  const cleared = [
    marksDead ? error : undefined,
    mappedColumn(shape, columns.finishedAt),
    mappedColumn(shape, columns.leaseUntil),
    ...columnsFor(shape, 'claim'),
    ...columnsFor(shape, 'sentAt', 'deadAt', 'failedAt').filter(isTimestamp),
  ].filter(
    (column) => column && !column.notNull && !columnsFor(shape, 'createdAt', 'updatedAt').includes(column),
  );
  const lowered = columnsFor(shape, 'sentFlag', 'deadFlag', 'failedFlag', 'claimFlag').filter(
    ({ kind }) => kind === 'boolean',
  );
  const wanted: [ShapeColumn | undefined, string][] = [
    [mappedColumn(shape, columns.attempts), '0'],
    [mappedColumn(shape, columns.dueAt), nowAs(columns.dueAt)],
    ...cleared.map((column): [ShapeColumn | undefined, string] => [column, 'NULL']),
    ...lowered.map((column): [ShapeColumn, string] => [column, 'false']),
  ];
  const createdAt = mappedColumn(shape, columns.createdAt);
  return new Map(
    wanted.flatMap(([column, value]) =>
      column && !column.generated && column !== createdAt ? [[column, value]] : [],
    ),
  );
}
