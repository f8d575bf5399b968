import { plainColumnName } from '@/contract/config/mapped-fields';

// Reads the few forms of predicate that say something about one column, as people write them and as PostgreSQL
// prints them. Anything else is left alone: this is no SQL parser.

/** A column equals one of some SQL literals, which may be NULL; or it stays below a limit. */
export type Condition = { column: string; literals: string[] } | { column: string; below: true };

const tokenPattern =
  /--.*|\/\*[\s\S]*?\*\/|'(?:[^']|'')*'|"(?:[^"]|"")*"|-?\d+(?:\.\d+)?|[\p{L}_][\p{L}\p{N}_$]*|::|[<>=!]+|\S/gu;

function tokensOf(text: string): RegExpExecArray[] {
  return [...text.matchAll(tokenPattern)].filter(([token]) => !/^(--|\/\*)/.test(token));
}

/** The names in an expression, which include its columns. */
export function namesIn(text: string): string[] {
  return tokensOf(text).flatMap(([token]) => plainColumnName(token) ?? []);
}

/** The operands of a predicate's outermost AND, or OR. A predicate of another kind is its own only operand. */
export function operandsOf(text: string, operator: 'and' | 'or'): string[] {
  const tokens = tokensOf(text);
  const [first, last] = [tokens[0], tokens.at(-1)];
  if (!first || !last) return [];
  const cuts = { and: [] as number[], or: [] as number[] };
  let depth = 0;
  let inBetween = false;
  let enclosed = first[0] === '(';
  for (const token of tokens) {
    const word = token[0].toLowerCase();
    if (word === '(' || word === 'case') depth += 1;
    if (word === ')' || word === 'end') depth -= 1;
    if (depth > 0) continue;
    enclosed &&= token === last;
    if (word === 'between') inBetween = true;
    else if (word === 'and' && inBetween) inBetween = false;
    else if (word === 'and' || word === 'or') cuts[word].push(token.index);
  }
  if (enclosed) return operandsOf(text.slice(first.index + 1, last.index), operator);
  const end = last.index + last[0].length;
  const positions = operator === 'and' && cuts.or.length > 0 ? [] : cuts[operator];
  if (positions.length === 0) return [text.slice(first.index, end)];
  const starts = [first.index, ...positions.map((position) => position + operator.length)];
  return starts.flatMap((start, index) => operandsOf(text.slice(start, positions[index] ?? end), operator));
}

const isLiteral = (token: string): boolean => /^('|-?\d|true$|false$)/.test(token);

/** Without casts, brackets and `coalesce(column, fallback)`, and with unquoted words in lower case. */
function essentialTokens(text: string): string[] {
  const tokens = tokensOf(text).map(([token]) => (/^['"]/.test(token) ? token : token.toLowerCase()));
  const kept = tokens.filter((token, index) => {
    const isCast = token === '::' || tokens[index - 1] === '::' || token === 'varying';
    const isQualifiedType =
      tokens[index - 2] === '::' ? token === '.' : tokens[index - 3] === '::' && tokens[index - 1] === '.';
    return !isCast && !isQualifiedType && !/^([()[\],]|any|array)$/.test(token);
  });
  const at = kept.indexOf('coalesce');
  return at < 0 ? kept : kept.filter((_, index) => index !== at && index !== at + 2);
}

/** The same for a predicate as it was written and as PostgreSQL prints it back, in the common cases. */
export function signatureOf(text: string): string {
  return essentialTokens(text)
    .map((token) => (token === 'in' ? '=' : (plainColumnName(token) ?? token)))
    .join(' ');
}

const impliedLiterals = new Map([
  ['', 'true'],
  ['is true', 'true'],
  ['is false', 'false'],
  ['is not true', 'false'],
  ['is null', 'NULL'],
]);

export function conditionOf(text: string): Condition | undefined {
  const tokens = essentialTokens(text);
  const negated = tokens[0] === 'not' && tokens.length === 2;
  const [name = '', ...rest] = negated ? tokens.slice(1) : tokens;
  const column = isLiteral(name) ? undefined : plainColumnName(name);
  if (column === undefined) return undefined;
  const implied = negated ? 'false' : impliedLiterals.get(rest.join(' '));
  if (implied) return { column, literals: [implied] };
  const [operator, ...operands] = rest;
  if (operator === '<' || operator === '<=') return { column, below: true };
  const isEquality = operator === '=' || operator === 'in';
  return isEquality && operands.every(isLiteral) ? { column, literals: operands } : undefined;
}

/** The literals that a predicate allows one column, where it says as much. */
export function literalsFor(column: string, predicate: string): string[] {
  return operandsOf(predicate, 'and').flatMap((operand) => {
    const options = operandsOf(operand, 'or').map(conditionOf);
    return options.every((option) => option?.column === column)
      ? options.flatMap((option) => (option && 'literals' in option ? option.literals : []))
      : [];
  });
}

export function literalOf(value: string): string {
  return `'${value.replaceAll("'", "''")}'`;
}

export function valueOf(literal: string): string {
  return literal.startsWith("'") ? literal.slice(1, -1).replaceAll("''", "'") : literal;
}
