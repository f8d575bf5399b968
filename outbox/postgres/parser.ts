import type { Node, ScanToken } from 'libpg-query';
import { plainColumnName } from '@/contract/config/mapped-fields';
import { ConsoleError } from '@/contract/errors';

export type { Node, ScanToken };

/** The fields of one kind of node: `NodeOf<'SelectStmt'>`. */
export type NodeOf<Kind extends string> = Extract<Node, Record<Kind, unknown>>[Kind];

/** An SQL expression: its text as it was written, and PostgreSQL's parse tree of it. */
export interface Expression {
  /** Without the parentheses and comments around it. */
  text: string;
  /** Undefined if the text is not valid SQL. */
  node?: Node;
  /** The operands, if the outermost operator is AND or OR. */
  and?: Expression[];
  or?: Expression[];
}

type Parser = typeof import('libpg-query');

async function loadParser(): Promise<Parser> {
  // Imported on first use, because importing it compiles its WebAssembly. Next must not bundle it, or the
  // package would not find its .wasm file.
  const parser = await import(/* turbopackIgnore: true */ 'libpg-query');
  await parser.loadModule();
  return parser;
}

/** Undefined for invalid SQL: the database reports that itself, with the setting that holds it. */
async function withParser<T>(read: (parser: Parser) => T): Promise<T | undefined> {
  const parser = await loadParser();
  try {
    return read(parser);
  } catch (error) {
    if (error instanceof parser.SqlError) return undefined;
    throw error;
  }
}

/** Every object in a parse tree, at any depth. Test for a kind of node with `'FuncCall' in node`. */
export function nodesIn(tree: unknown): Node[] {
  if (typeof tree !== 'object' || tree === null) return [];
  return [tree as Node, ...Object.values(tree).flatMap(nodesIn)];
}

/** The name of a function or an operator, without its schema. */
export function lastName(parts: Node[] = []): string | undefined {
  const last = parts.at(-1);
  return last && 'String' in last ? last.String.sval : undefined;
}

/** The first byte of the statement that the tree locates inside this node. */
function startOf(node: Node): number {
  const locations = nodesIn(node).map((part) => (part as { location?: number }).location ?? -1);
  return locations.reduce((first, at) => (at < 0 ? first : Math.min(first, at)), Infinity);
}

/** The text of some tokens, with only those parentheses at its ends that have their partner inside it. */
function textOf(statement: Buffer, tokens: ScanToken[]): string {
  const first = tokens.findIndex(({ text }) => text !== '(');
  const last = tokens.findLastIndex(({ text }) => text !== ')');
  let [unopened, unclosed] = [0, 0];
  for (const { text } of tokens.slice(first, last + 1)) {
    if (text === '(') unclosed += 1;
    else if (text === ')' && unclosed > 0) unclosed -= 1;
    else if (text === ')') unopened += 1;
  }
  return statement.toString('utf8', tokens[first - unopened]?.start, tokens[last + unclosed]?.end);
}

function expressionAt(node: Node, statement: Buffer, tokens: ScanToken[]): Expression {
  const text = textOf(statement, tokens);
  if (!('BoolExpr' in node) || node.BoolExpr.boolop === 'NOT_EXPR') return { text, node };
  const { boolop, args = [] } = node.BoolExpr;
  const operator = boolop === 'AND_EXPR' ? 'and' : 'or';
  // The tree does not say where an operand ends, so the text is cut at the AND or OR before each operand.
  const cuts = args
    .map(startOf)
    .map((start) => tokens.findLastIndex((one) => one.start < start && one.text.toLowerCase() === operator));
  const operands = args
    .map((arg, index) => expressionAt(arg, statement, tokens.slice((cuts[index] ?? -1) + 1, cuts[index + 1])))
    .flatMap((operand) => operand[operator] ?? [operand]);
  return { text, node, [operator]: operands };
}

export async function parseExpression(text: string): Promise<Expression> {
  // The line break ends a trailing comment.
  const statement = `select (${text}\n)`;
  const parsed = await withParser(({ parseSync, scanSync }) => {
    const node = nodesIn(parseSync(statement)).find((one) => 'ResTarget' in one)?.ResTarget.val;
    const tokens = scanSync(statement).tokens.filter(({ tokenName }) => !tokenName.endsWith('_COMMENT'));
    return node && expressionAt(node, Buffer.from(statement), tokens.slice(1));
  });
  return parsed ?? { text };
}

/** Their positions count bytes. Empty if a quote or a comment is not closed. */
export async function tokensOf(text: string): Promise<ScanToken[]> {
  return (await withParser(({ scanSync }) => scanSync(text).tokens)) ?? [];
}

/** The identifiers and keywords in any piece of SQL, as PostgreSQL spells them. Its columns are among them. */
export async function namesIn(text: string): Promise<string[]> {
  return (await tokensOf(text)).flatMap((token) => plainColumnName(token.text) ?? []);
}

/** Invalid SQL is an error that starts with `subject`. */
export async function parseStatements(text: string, subject: string): Promise<Node[]> {
  const parser = await loadParser();
  try {
    return parser.parseSync(text).stmts?.flatMap(({ stmt }) => stmt ?? []) ?? [];
  } catch (error) {
    if (!(error instanceof parser.SqlError)) throw error;
    throw new ConsoleError('invalid-input', `${subject} is not valid SQL: ${error.message}.`);
  }
}

/** A copy of a tree in which nodes are replaced, from the top down. A replacement is not looked into. */
export function replaceNodes<Tree>(tree: Tree, replace: (node: Node) => Node | undefined): Tree {
  if (typeof tree !== 'object' || tree === null) return tree;
  if (Array.isArray(tree)) return tree.map((item: unknown) => replaceNodes(item, replace)) as Tree;
  const parts = (): [string, unknown][] =>
    Object.entries(tree).map(([key, part]) => [key, replaceNodes(part, replace)]);
  return (replace(tree as unknown as Node) ?? Object.fromEntries(parts())) as Tree;
}
