import { plainColumnName } from '@/contract/config/mapped-fields';
import type { TimeColumn } from '@/contract/config/mapping';
import type { SourceSettings } from '@/contract/config/source';
import { conditionOf, operandsOf, valueOf } from './conditions';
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

function nonNullColumn(condition: string, shape: Shape): ShapeColumn | undefined {
  return mappedColumn(shape, /^(.+?)\s+is\s+not\s+null$/is.exec(condition)?.[1]);
}

/** One way to make a condition true. */
function satisfy(text: string, { columns }: SourceSettings, shape: Shape): Assignments | undefined {
  const stamped = nonNullColumn(text, shape);
  if (stamped) return isTimestamp(stamped) ? new Map([[stamped, 'now()']]) : undefined;
  const condition = conditionOf(text);
  const column = writableColumn(shape, condition?.column);
  if (!condition || !column) return undefined;
  if ('literals' in condition) {
    const { literals } = condition;
    const literal = literals.find((one) => meaningOf(valueOf(one)) === 'pending') ?? literals[0];
    return literal === undefined ? undefined : new Map([[column, literal]]);
  }
  const time = [columns.dueAt, columns.leaseUntil].find((one) => mappedColumn(shape, one) === column);
  if (time || isTimestamp(column))
    return /^[^-]*\bnow\(\)[^-]*$|current_timestamp$/i.test(text)
      ? new Map([[column, nowAs(time)]])
      : undefined;
  const counters = [mappedColumn(shape, columns.attempts), ...columnsFor(shape, 'attempts')];
  return counters.includes(column) ? new Map([[column, '0']]) : undefined;
}

/** Of the sides of an OR, a first attempt is a better start than a retry, and a reset than a lifted limit. */
function isFirstAttempt(assignments: Assignments): boolean {
  const values = [...assignments.values()];
  const meanings = values.map((value) => meaningOf(valueOf(value)));
  return meanings.includes('pending') || (values.includes('0') && meanings.every((meaning) => !meaning));
}

/** The assignments that put a row in a state, or undefined where its predicate is beyond this. */
export function assignmentsInto(
  state: 'pending' | 'discarded',
  settings: SourceSettings,
  shape: Shape,
): Assignments | undefined {
  const { [state]: target, ...rest } = settings.states;
  if (typeof target !== 'string') return undefined;
  const origins = state === 'pending' ? Object.values(rest) : [settings.states.dead, settings.states.pending];
  const others = origins.flatMap((rows) => (typeof rows === 'string' ? [operandsOf(rows, 'and')] : []));
  const origin = settings.states.dead ?? settings.states.pending;
  const holdsAlready = typeof origin === 'string' && origin !== target ? operandsOf(origin, 'and') : [];

  function solve(predicate: string): Assignments | undefined {
    const operands = operandsOf(predicate, 'and');
    if (operands.length > 1) {
      const solved = operands.map(solve);
      return solved.every((one) => one !== undefined)
        ? new Map(solved.flatMap((one) => [...one]))
        : undefined;
    }
    const [text = ''] = operands;
    // What every state has in common, such as a tenant, is not what makes the state.
    if (/^true$/i.test(text) || (others.length > 0 && others.every((other) => other.includes(text))))
      return new Map();
    const sides = operandsOf(text, 'or');
    const options = sides.length > 1 ? sides.map(solve) : [satisfy(text, settings, shape)];
    const found = options.filter((one) => one !== undefined);
    return found.find(isFirstAttempt) ?? found[0] ?? (holdsAlready.includes(text) ? new Map() : undefined);
  }
  return solve(target);
}

/** What else a relay may look at before it takes a row: its count, its due time, a claim, an earlier outcome. */
export function freshStart({ columns, states: { dead } }: SourceSettings, shape: Shape): Assignments {
  // An error that is part of what makes a row dead would make it look dead again once it is sent.
  const error = mappedColumn(shape, columns.error);
  const marksDeath =
    typeof dead === 'string' && operandsOf(dead, 'and').some((one) => nonNullColumn(one, shape) === error);
  const cleared = [
    marksDeath ? error : undefined,
    mappedColumn(shape, columns.finishedAt),
    mappedColumn(shape, columns.leaseUntil),
    ...columnsFor(shape, 'claim'),
    ...columnsFor(shape, 'sentAt', 'deadAt', 'failedAt').filter(isTimestamp),
  ].filter(
    (column) => column && !column.notNull && !columnsFor(shape, 'createdAt', 'updatedAt').includes(column),
  );
  const lowered = columnsFor(shape, 'sentFlag', 'deadFlag', 'failedFlag').filter(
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
