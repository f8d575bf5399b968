import { ConsoleError, isConsoleError } from '@/contract/errors';
import type { RelayQuery } from '@/outbox/discovery';
import { ask, assume, listOf, type Note } from '@/outbox/postgres/discovery/inference';
import { type Node, nodesIn, parseExpression, parseStatements, replaceNodes } from '@/outbox/postgres/parser';
import { type Reading, readingsOf } from './find-statement';
import { splitLoggedValues } from './logged-values';
import { type Parameter, type PastedStatement, readPastedText } from './pasted-text';
import { queryOf } from './queries';
import type { TemplateName } from './template-marks';

/** What stands in the tree for a value that the user gave. */
export interface GivenValue {
  name: string;
  nodes: Node[];
}

/** The relay's statement, parsed, with the values that were given in place of their parameters. */
export interface RelayStatement {
  node: Node;
  /** `$1` in the tree is the first of these. */
  parameters: Parameter[];
  given: GivenValue[];
  /** The clauses that the code adds, or their marks, as written. The tree lacks them. */
  spliced: string[];
  /** `"{0}"` in the tree is the first of these. */
  names: (TemplateName & { given?: string })[];
  namesEntities: boolean;
  /** What was assumed in order to read it. */
  notes: Note[];
}

const text = (value: string): Node => ({ A_Const: { sval: { sval: value } } });

/** Logs and code show a text between quotes, which are no part of it. */
const unquoted = (value: string): string => value.replace(/^(["'])([^"']*)\1$/, '$2');

/** A value is data, except for a time that is written from `now()`, which no constant could express. */
async function constantOf(value: string): Promise<Node> {
  const isSql = /^(-?\d+(\.\d+)?|true|false|null|now\(\)(\s*[+-]\s*interval\s*'[\w .:]+')?)$/i.test(value);
  return (isSql && (await parseExpression(value)).node) || text(unquoted(value));
}

interface Value {
  one: Node;
  /** For `IN (?)` and `= ANY (?)`, where commas separate the items. */
  items: Node[];
}

async function valueFor({ written, within }: Parameter, value: string): Promise<Value> {
  const items = value
    .replace(/^[{[](.*)[\]}]$/s, '$1')
    .split(',')
    .filter((item) => item !== '');
  return {
    one:
      within === undefined ? await constantOf(value) : text(within.replace(written, () => unquoted(value))),
    items: await Promise.all(items.map((item) => constantOf(unquoted(item.trim())))),
  };
}

function withValues(statement: Node, values: (Value | undefined)[]): Node {
  const valueAt = (node: Node | undefined): Value | undefined => {
    if (node && 'TypeCast' in node) return valueAt(node.TypeCast.arg);
    return node && 'ParamRef' in node ? values[(node.ParamRef.number ?? 0) - 1] : undefined;
  };
  const fill = (node: Node): Node | undefined => {
    if ('ParamRef' in node) return valueAt(node)?.one;
    if (!('A_Expr' in node)) return undefined;
    const { kind, rexpr } = node.A_Expr;
    const [only, ...more] = rexpr && 'List' in rexpr ? (rexpr.List.items ?? []) : [rexpr];
    const isList = kind === 'AEXPR_IN' || kind === 'AEXPR_OP_ANY' || kind === 'AEXPR_OP_ALL';
    const items = isList && more.length === 0 ? valueAt(only)?.items : undefined;
    // `IN ()` is not SQL, so an empty list stays an array.
    return items?.length
      ? { A_Expr: { ...node.A_Expr, kind: 'AEXPR_IN', rexpr: { List: { items } } } }
      : undefined;
  };
  return replaceNodes(statement, fill);
}

const selectsRows = (statement: Node): boolean => nodesIn(statement).some((node) => 'fromClause' in node);

/** A paste may hold BEGIN, SET and the statement that marks a row as sent, beside the one that picks rows. */
function pollingStatementOf(statements: Node[]): Node {
  const reading = statements.filter((one) => queryOf(one) && nodesIn(one).some((node) => 'relname' in node));
  const bounded = reading.find((one) =>
    nodesIn(one).some((node) => 'limitCount' in node || 'lockingClause' in node),
  );
  const statement = bounded ?? reading[0];
  if (statement) return statement;
  throw new ConsoleError(
    'invalid-input',
    "The relay's query reads no table. If it calls a function, paste the statement that is inside the function.",
  );
}

/** A template's mark where no value can stand is a clause that the code splices in. */
async function parseWithoutClauses(
  sql: string,
  parameters: Parameter[],
): Promise<{ statements: Node[]; spliced: string[] }> {
  try {
    return { statements: await parseStatements(sql, "The relay's query"), spliced: [] };
  } catch (error) {
    const number = error instanceof ConsoleError && /at or near "\$(\d+)"/.exec(error.message)?.[1];
    const { written = '' } = parameters[Number(number) - 1] ?? {};
    const rest = sql.replace(` $${number} `, ' ');
    if (rest === sql || !/[{%]|^\$\D/.test(written)) throw error;
    const { statements, spliced } = await parseWithoutClauses(rest, parameters);
    return { statements, spliced: [written, ...spliced] };
  }
}

type Parsed = PastedStatement & Pick<RelayStatement, 'node' | 'spliced' | 'notes'>;

const otherStatementsNote = ask(
  assume(
    "Of several statements in the relay's query, only one is read. If the relay picks rows with more than one, join them with UNION and run init again.",
  ),
  'Does the relay pick rows with more than one statement?',
  'backlog',
  'dead',
);

async function parse({ text: pasted, optional, hasAnother }: Reading): Promise<Parsed> {
  const statement = await readPastedText(pasted);
  const { statements, spliced } = await parseWithoutClauses(statement.sql, statement.parameters);
  return {
    ...statement,
    node: pollingStatementOf(statements),
    spliced: [...spliced, ...optional],
    notes: hasAnother || statements.filter(selectsRows).length > 1 ? [otherStatementsNote] : [],
  };
}

/** If no reading is SQL, the error is that of the likeliest. */
async function parseFirst(readings: Reading[]): Promise<Parsed> {
  const errors: unknown[] = [];
  for (const reading of readings) {
    try {
      return await parse(reading);
    } catch (error) {
      if (!isConsoleError(error)) throw error;
      errors.push(error);
    }
  }
  throw errors[0];
}

/** Parses the statement. It is never sent to a database. */
export async function readRelayQuery(query: RelayQuery): Promise<RelayStatement> {
  const { text: pasted, values: loggedValues } = splitLoggedValues(query.text);
  const { node, spliced, parameters, names, namesEntities, notes } = await parseFirst(readingsOf(pasted));
  const given = new Map(
    Object.entries(query.values).map(([name, value]) => [name.replace(/^[$:@?]/, ''), value]),
  );
  const known = [...new Set([...names, ...parameters].map(({ name }) => name))];
  const unknown = [...given.keys()].filter((name) => !known.includes(name));
  if (unknown.length > 0)
    throw new ConsoleError(
      'invalid-input',
      `The relay's query has no parameter ${listOf(unknown)}. It has ${listOf(known) || 'none'}.`,
    );
  const values = await Promise.all(
    parameters.map((parameter) => {
      const value = given.get(parameter.name) ?? loggedValues.get(parameter.name);
      return value === undefined ? undefined : valueFor(parameter, value);
    }),
  );
  return {
    node: withValues(node, values),
    names: names.map((one) => ({ ...one, given: given.get(one.name) })),
    namesEntities,
    notes,
    spliced,
    parameters,
    given: parameters.flatMap(({ name }, index) => {
      const value = values[index];
      return value && given.has(name) ? [{ name, nodes: [value.one, ...value.items] }] : [];
    }),
  };
}
