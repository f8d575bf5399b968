import { constantIn, itemsIn, valueOf, withoutCasts } from '@/outbox/postgres/discovery/conditions';
import { lastName, type Node, nodesIn, replaceNodes } from '@/outbox/postgres/parser';

const outsideSubqueries = (tree: Node | undefined): Node[] =>
  nodesIn(replaceNodes(tree, (node) => ('SelectStmt' in node ? { SelectStmt: {} } : undefined)));

/** The outbox's columns that an expression reads. Those in its subqueries are another table's. */
export function columnNamesIn(expression: Node | undefined): string[] {
  const names = outsideSubqueries(expression).flatMap((node) =>
    'ColumnRef' in node ? (lastName(node.ColumnRef.fields) ?? []) : [],
  );
  return [...new Set(names)];
}

export function functionNamesIn(expression: Node | undefined): string[] {
  return nodesIn(expression).flatMap((node) =>
    'FuncCall' in node ? (lastName(node.FuncCall.funcname) ?? []) : [],
  );
}

/** The numbers of the parameters that have no value. */
export function parametersIn(expression: Node | undefined): number[] {
  return nodesIn(expression).flatMap((node) => ('ParamRef' in node ? (node.ParamRef.number ?? []) : []));
}

export const hasSubquery = (expression: Node | undefined): boolean =>
  nodesIn(expression).some((node) => 'SubLink' in node);

export function isClock(node: Node): boolean {
  if ('SQLValueFunction' in node) return /TIME|DATE/.test(node.SQLValueFunction.op ?? '');
  return (
    'FuncCall' in node &&
    /^(now|(clock|statement|transaction)_timestamp)$/.test(lastName(node.FuncCall.funcname) ?? '')
  );
}

export const readsClock = (expression: Node | undefined): boolean =>
  outsideSubqueries(expression).some(isClock);

/** A parameter, or the date or epoch that a log shows in its place. The application works out another at each poll. */
export function isSuppliedTime(expression: Node | undefined): boolean {
  const node = withoutCasts(expression);
  return (
    !!node &&
    ('ParamRef' in node ||
      /^(\d{4}-\d\d-\d\d[T ]\d\d:|\d{10,}(\.\d+)?$)/.test(valueOf(constantIn(node) ?? '')))
  );
}

/** The two sides of `a + b` or `a - b`. */
export function operandsOfArithmetic(
  expression: Node | undefined,
  operator: '+' | '-',
): [Node, Node] | undefined {
  const node = withoutCasts(expression);
  if (!node || !('A_Expr' in node) || lastName(node.A_Expr.name) !== operator) return undefined;
  const { lexpr, rexpr } = node.A_Expr;
  return lexpr && rexpr && [lexpr, rexpr];
}

/** The two sides of an inequality. */
export function sidesOf(atom: Node): { lesser: Node; greater: Node } | undefined {
  if (!('A_Expr' in atom) || atom.A_Expr.kind !== 'AEXPR_OP') return undefined;
  const { name, lexpr, rexpr } = atom.A_Expr;
  const operator = lastName(name) ?? '';
  if (!lexpr || !rexpr || !/^[<>]=?$/.test(operator)) return undefined;
  return operator.startsWith('<') ? { lesser: lexpr, greater: rexpr } : { lesser: rexpr, greater: lexpr };
}

/** A value as PostgreSQL prints it, or null. Undefined where it cannot be worked out here. */
type Value = string | null | undefined;

const textFunctions: Record<string, (text: string) => string> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  btrim: (text) => text.trim(),
};

function valueFor(expression: Node | undefined, columnValue: string | null): Value {
  const node = withoutCasts(expression);
  if (!node) return undefined;
  if ('ColumnRef' in node) return columnValue;
  if ('A_Const' in node) return node.A_Const.isnull ? null : valueOf(constantIn(node) ?? '');
  if ('CoalesceExpr' in node)
    return node.CoalesceExpr.args
      ?.map((arg) => valueFor(arg, columnValue))
      .reduce((first, next) => (first === null ? next : first));
  const apply = 'FuncCall' in node && textFunctions[lastName(node.FuncCall.funcname) ?? ''];
  const argument = apply ? valueFor(node.FuncCall.args?.[0], columnValue) : undefined;
  return apply && argument ? apply(argument) : argument;
}

/** The constants that a column is compared with. */
export function comparedValuesIn(atom: Node): string[] {
  if (!('A_Expr' in atom)) return [];
  const { kind, lexpr, rexpr } = atom.A_Expr;
  const side = columnNamesIn(lexpr).length > 0 ? rexpr : lexpr;
  const values = (itemsIn(side) ?? [side]).flatMap((item) => constantIn(item) ?? []).map(valueOf);
  const isArray = kind === 'AEXPR_OP_ANY' || kind === 'AEXPR_OP_ALL';
  return isArray
    ? values.flatMap(
        (value) =>
          /^\{(.*)\}$/
            .exec(value)?.[1]
            ?.split(',')
            .map((item) => item.trim()) ?? value,
      )
    : values;
}

const spelled: Record<string, string> = { t: 'true', f: 'false' };

/** Whether a condition on one column holds where that column has this value. Undefined for a form that is not known here. */
export function holdsFor(atom: Node, columnValue: string | null): boolean | undefined {
  const of = (expression: Node | undefined): Value => valueFor(expression, columnValue);
  const known = <T>(value: Value, answer: T): T | undefined => (value === undefined ? undefined : answer);
  if ('NullTest' in atom) {
    const value = of(atom.NullTest.arg);
    return known(value, (value === null) === (atom.NullTest.nulltesttype === 'IS_NULL'));
  }
  if ('BooleanTest' in atom) {
    const [value, test = ''] = [of(atom.BooleanTest.arg), atom.BooleanTest.booltesttype];
    return known(
      value,
      (value === (test.endsWith('TRUE') ? 'true' : test.endsWith('FALSE') ? 'false' : null)) !==
        test.includes('NOT'),
    );
  }
  if ('BoolExpr' in atom) return known(of(atom.BoolExpr.args?.[0]), of(atom.BoolExpr.args?.[0]) === 'false');
  if (!('A_Expr' in atom)) return known(of(atom), of(atom) === 'true');

  const { kind, name, lexpr, rexpr } = atom.A_Expr;
  const operator = lastName(name);
  const value = of(columnNamesIn(lexpr).length > 0 ? lexpr : rexpr);
  const compared = comparedValuesIn(atom);
  if (value === undefined || compared.length === 0 || parametersIn(atom).length > 0) return undefined;
  const isAmong = compared.some((one) => one === value || spelled[one] === value);
  if (kind === 'AEXPR_DISTINCT' || kind === 'AEXPR_NOT_DISTINCT')
    return isAmong === (kind === 'AEXPR_NOT_DISTINCT');
  if (operator === '=' || operator === '<>') return value !== null && isAmong === (operator === '=');
  const sides = sidesOf(atom);
  const gap = sides ? Number(of(sides.greater)) - Number(of(sides.lesser)) : NaN;
  return Number.isNaN(gap) ? undefined : value !== null && (gap > 0 || (gap === 0 && operator?.length === 2));
}

export const isEquality = (node: Node): boolean => 'A_Expr' in node && lastName(node.A_Expr.name) === '=';
