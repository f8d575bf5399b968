import { type Expression, lastName, type Node } from '@/outbox/postgres/parser';

// Recognizes the few forms of predicate that say something about one column. Any other form is left alone.

/** A column equals one of some SQL literals, which may be NULL; or it stays below a limit. */
export type Condition = { column: string; literals: string[] } | { column: string; below: Node };

/** The operands of a predicate's outermost AND, or OR. A predicate of another kind is its own only operand. */
export function operandsOf(predicate: Expression, operator: 'and' | 'or'): Expression[] {
  return predicate[operator] ?? [predicate];
}

export function literalOf(value: string): string {
  return `'${value.replaceAll("'", "''")}'`;
}

export function valueOf(literal: string): string {
  return literal.startsWith("'") ? literal.slice(1, -1).replaceAll("''", "'") : literal;
}

export function withoutCasts(node: Node | undefined): Node | undefined {
  return node && 'TypeCast' in node ? withoutCasts(node.TypeCast.arg) : node;
}

/** A constant other than NULL, as an SQL literal. */
export function constantIn(expression: Node | undefined): string | undefined {
  const node = withoutCasts(expression);
  if (!node || !('A_Const' in node)) return undefined;
  // The parser leaves out a value of 0 or false.
  const { sval, ival, fval, boolval } = node.A_Const;
  if (sval) return literalOf(sval.sval ?? '');
  if (ival) return String(ival.ival ?? 0);
  return boolval ? String(boolval.boolval ?? false) : fval?.fval;
}

/** The column that an expression reads, looking through casts and `coalesce(column, fallback)`. */
function columnIn(expression: Node | undefined): string | undefined {
  const node = withoutCasts(expression);
  if (node && 'CoalesceExpr' in node) return columnIn(node.CoalesceExpr.args?.[0]);
  const fields = node && 'ColumnRef' in node ? node.ColumnRef.fields : undefined;
  return fields?.length === 1 ? lastName(fields) : undefined;
}

/** The items of `IN (...)` or `ARRAY[...]`. */
export function itemsIn(expression: Node | undefined): Node[] | undefined {
  const node = withoutCasts(expression);
  if (node && 'List' in node) return node.List.items;
  return node && 'A_ArrayExpr' in node ? node.A_ArrayExpr.elements : undefined;
}

function equals(subject: Node | undefined, literals: (string | undefined)[] = []): Condition | undefined {
  const column = columnIn(subject);
  const areConstant = literals.length > 0 && literals.every((literal) => literal !== undefined);
  return column !== undefined && areConstant ? { column, literals } : undefined;
}

const testedValues: Record<string, string> = {
  IS_TRUE: 'true',
  IS_FALSE: 'false',
  IS_NOT_TRUE: 'false',
  IS_NULL: 'NULL',
};

export function conditionOf({ node }: Expression): Condition | undefined {
  if (!node) return undefined;
  if ('NullTest' in node) return equals(node.NullTest.arg, [testedValues[node.NullTest.nulltesttype ?? '']]);
  if ('BooleanTest' in node)
    return equals(node.BooleanTest.arg, [testedValues[node.BooleanTest.booltesttype ?? '']]);
  if ('BoolExpr' in node && node.BoolExpr.boolop === 'NOT_EXPR')
    return equals(node.BoolExpr.args?.[0], ['false']);
  if (!('A_Expr' in node)) return equals(node, ['true']);

  const { kind, name, lexpr, rexpr } = node.A_Expr;
  const operator = lastName(name);
  if (operator === '=' && kind === 'AEXPR_OP') return equals(lexpr, [constantIn(rexpr)]);
  if (operator === '=' && (kind === 'AEXPR_IN' || kind === 'AEXPR_OP_ANY'))
    return equals(lexpr, itemsIn(rexpr)?.map(constantIn));
  const column = columnIn(lexpr);
  return column && rexpr && (operator === '<' || operator === '<=') ? { column, below: rexpr } : undefined;
}

/** The column of a predicate `column IS NOT NULL`. */
export function nonNullColumnOf({ node }: Expression): string | undefined {
  const test = node && 'NullTest' in node ? node.NullTest : undefined;
  return test?.nulltesttype === 'IS_NOT_NULL' && test.arg && 'ColumnRef' in test.arg
    ? columnIn(test.arg)
    : undefined;
}

/** The literals that a predicate allows one column, if it lists them. */
export function literalsFor(column: string, predicate: Expression): string[] {
  return operandsOf(predicate, 'and').flatMap((operand) => {
    const options = operandsOf(operand, 'or').map(conditionOf);
    return options.every((option) => option?.column === column)
      ? options.flatMap((option) => (option && 'literals' in option ? option.literals : []))
      : [];
  });
}

/** PostgreSQL prints these back as an operator, or as an operator with ANY or ALL. */
const operatorKinds = /^AEXPR_(IN|OP_ANY|OP_ALL|LIKE|ILIKE)$/;

/** The same for an expression as it was written and as PostgreSQL prints it back, in the common cases. */
export function signatureOf({ text, node, and, or }: Expression): string {
  const operands = and ?? or;
  if (operands) return `(${operands.map(signatureOf).join(and ? ' and ' : ' or ')})`;
  return JSON.stringify(node ?? text, (key, value: Node | string | number) => {
    if (/location|list_(start|end)/.test(key)) return undefined;
    if (typeof value !== 'object')
      return key === 'kind' && operatorKinds.test(`${value}`) ? 'AEXPR_OP' : value;
    const items = itemsIn(value);
    if (items && items.length > 1) return items;
    const single = withoutCasts(items?.[0] ?? value);
    const constant = constantIn(single);
    return constant === undefined ? single : valueOf(constant);
  });
}
