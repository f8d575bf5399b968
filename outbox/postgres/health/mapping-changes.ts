import { stringify } from 'yaml';
import { plainColumnName } from '@/contract/config/mapped-fields';
import type { TimeColumn } from '@/contract/config/mapping';
import { assignmentPattern } from '@/contract/config/repairs';
import type { SourceSettings } from '@/contract/config/source';
import type { MappedState } from '@/contract/states';
import type { MappingChanges } from '@/outbox/mapping-changes';
import { emptyErrors } from '@/outbox/postgres/delivery-signs';
import { valueOf } from '@/outbox/postgres/discovery/conditions';
import { meaningOf } from '@/outbox/postgres/discovery/status-meaning';
import type { RowTrait, StateGuess } from '@/outbox/row-patterns';

type States = SourceSettings['states'];
type Replay = NonNullable<SourceSettings['replay']>;

const literal = (value: string): string => `'${value.replaceAll("'", "''")}'`;
const enclosed = (text: string): string => `(${text}${text.includes('--') ? '\n' : ''})`;
const operand = (text: string): string => (plainColumnName(text) ? text : enclosed(text));
const timeText = (time?: TimeColumn): string | undefined =>
  time && operand(typeof time === 'string' ? time : time.column);
const isAmong = (expression: string, literals: string[]): string =>
  literals.length === 1 ? `${expression} = ${literals.join()}` : `${expression} in (${literals.join(', ')})`;
const isOneOf = (expression: string, values: string[]): string => isAmong(expression, values.map(literal));

/** Parsing fills these in, and the config would refuse some of them as empty. */
const emptyByDefault = ['values', 'omit', 'from', 'columns'];

function yamlOf(settings: object): string {
  const withoutDefaults = (name: string, value: unknown): unknown =>
    emptyByDefault.includes(name) && Object.keys(value ?? {}).length === 0 ? undefined : value;
  const yaml = stringify(JSON.parse(JSON.stringify(settings, withoutDefaults)), { lineWidth: 0 });
  // A value from a row must not be read as a variable of the config.
  return yaml.replaceAll('${', () => '$${').trimEnd();
}

/** A source's states are laid over those of its preset, so there the changed ones are enough. */
const withStates = ({ preset, states }: SourceSettings, changed: States): States =>
  preset ? changed : { ...states, ...changed };

const orAlso = (rows: string | undefined, condition: string): string =>
  rows === undefined ? condition : `${enclosed(rows)} or (${condition})`;

function conditionFor({ columns }: SourceSettings, trait: RowTrait): string | undefined {
  const { attempts, error, type, createdAt } = columns;
  switch (trait.by) {
    case 'status':
      return isOneOf(trait.column, trait.values);
    case 'attempts':
      return attempts && `${operand(attempts)} >= ${trait.least}`;
    case 'error':
      return error && `${error} is not null and ${error}::text not in ${emptyErrors}`;
    case 'type':
      return type && isOneOf(`${operand(type)}::text`, trait.values);
    case 'creation':
      return createdAt && `${timeText(createdAt)} <= ${literal(trait.until)}`;
  }
}

/** The source's `replay`, which now resets this column too. Undefined if it does already, or cannot. */
function resetting({ replay, columns }: SourceSettings, name: 'attempts' | 'error'): Replay | undefined {
  const column = columns[name];
  if (!replay || !column || !plainColumnName(column)) return undefined;
  const { set, move, copy } = replay;
  const assignments = set ?? (move ?? copy)?.values;
  const isSet = (text: string): boolean =>
    plainColumnName(assignmentPattern.exec(text)?.[1] ?? '') === plainColumnName(column);
  if (!assignments || assignments.some(isSet) || (move ?? copy)?.omit.includes(column)) return undefined;
  const values = [...assignments, `${column} = ${name === 'attempts' ? '0' : 'null'}`];
  return {
    ...replay,
    set: set && values,
    move: move && { ...move, values },
    copy: copy && { ...copy, values },
  };
}

/** The literals of a predicate that is nothing but `column = literal` or `column in (literals)`. */
function literalsIn(predicate: string, column: string): string[] | undefined {
  const item = String.raw`'(?:[^']|'')*'|\d+`;
  const list = new RegExp(String.raw`^\s*(=\s*(${item})|in\s*\(\s*(${item})(\s*,\s*(${item}))*\s*\))$`, 'i');
  const rest = predicate.startsWith(column) ? predicate.slice(column.length) : '';
  return list.test(rest) ? [...(rest.match(new RegExp(item, 'g')) ?? [])] : undefined;
}

/** Moves values from one list to another, which reads better than nested conditions and still says what a replay sets. */
function withValuesMoved(
  from: string,
  to: string | undefined,
  trait: RowTrait,
): [from: string, to: string] | undefined {
  if (trait.by !== 'status') return undefined;
  const { column, values } = trait;
  const source = literalsIn(from, column) ?? [];
  const target = to === undefined ? [] : literalsIn(to, column);
  const moved = source.filter((one) => values.includes(valueOf(one)));
  const kept = source.filter((one) => !moved.includes(one));
  if (!target || moved.length < values.length || kept.length === 0) return undefined;
  return [isAmong(column, kept), isAmong(column, [...target, ...moved])];
}

function takeOutOfPending(settings: SourceSettings, trait: RowTrait): string | undefined {
  const { pending, dead } = settings.states;
  const state = typeof dead === 'object' ? 'discarded' : 'dead';
  const rows = settings.states[state];
  const condition = conditionFor(settings, trait);
  if (typeof pending !== 'string' || typeof rows === 'object' || !condition) return undefined;
  const [narrowed, widened] = withValuesMoved(pending, rows, trait) ?? [
    `${enclosed(pending)} and (${condition}) is not true`,
    orAlso(rows, `${enclosed(pending)} and ${condition}`),
  ];
  return yamlOf({
    states: withStates(settings, { pending: narrowed, [state]: widened }),
    // Or a replayed row would still be dead.
    replay:
      state === 'dead' && (trait.by === 'attempts' || trait.by === 'error')
        ? resetting(settings, trait.by)
        : undefined,
  });
}

function giveStates(
  settings: SourceSettings,
  column: string | null,
  guesses: StateGuess[],
): string | undefined {
  const predicates = Object.values(settings.states).filter((rows) => typeof rows === 'string');
  const inNoState = `(${predicates.map(enclosed).join(' or ')}) is not true`;
  const comparesOnlyStatus = (text: string): boolean => column !== null && !!literalsIn(text, column);

  const finishedAt = timeText(settings.columns.finishedAt);

  function conditionOf({ status, isFinished, state }: StateGuess): string {
    // With no status, only a finish time shows that a row was sent.
    const goesByFinish =
      (status === null && state === 'sent') ||
      guesses.some((other) => other.status === status && other.state !== state);
    return [
      column !== null && (status === null ? `${column} is null` : isOneOf(column, [status])),
      goesByFinish && finishedAt && `${finishedAt} is ${isFinished ? 'not null' : 'null'}`,
      // Where more than the status decides, other rows with this status may have a state already.
      !predicates.every(comparesOnlyStatus) && inNoState,
    ]
      .filter(Boolean)
      .join(' and ');
  }

  const changed: States = {};
  for (const state of new Set<MappedState>(guesses.map((guess) => guess.state))) {
    const rows = settings.states[state];
    if (typeof rows === 'object') return undefined;
    const conditions = new Set(guesses.filter((guess) => guess.state === state).map(conditionOf));
    changed[state] = orAlso(rows, [...conditions].join(' or '));
  }
  return yamlOf({ states: withStates(settings, changed) });
}

export function mappingChangesFor(settings: SourceSettings): MappingChanges {
  const { preset, unavailable } = settings;
  return {
    takeOutOfPending: (trait) => takeOutOfPending(settings, trait),
    giveStates: (column, guesses) => giveStates(settings, column, guesses),
    resetAttemptsInReplay() {
      const replay = resetting(settings, 'attempts');
      return replay && yamlOf({ replay });
    },
    turnReplayOff: (reason) => yamlOf({ unavailable: { ...(preset ? {} : unavailable), replay: reason } }),
    meaningOf,
  };
}
