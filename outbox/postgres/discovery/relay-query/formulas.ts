import { deparseSync } from 'pgsql-deparser';
import { lastName, type Node, type NodeOf } from '@/outbox/postgres/parser';

/** A condition as a parse tree, or one that is known to be true or false. */
export type Formula = Node | boolean;

type Operator = 'AND_EXPR' | 'OR_EXPR';

function operandsOf(formula: Formula, operator: Operator): Formula[] {
  if (typeof formula === 'boolean' || !('BoolExpr' in formula) || formula.BoolExpr.boolop !== operator)
    return [formula];
  return (formula.BoolExpr.args ?? []).flatMap((operand) => operandsOf(operand, operator));
}

const isNode = (formula: Formula | undefined): formula is Node => typeof formula === 'object';

export const conjunctsOf = (formula: Formula): Node[] => operandsOf(formula, 'AND_EXPR').filter(isNode);
export const alternativesOf = (formula: Formula): Node[] => operandsOf(formula, 'OR_EXPR').filter(isNode);

export function sqlOf(formula: Formula): string {
  return isNode(formula) ? deparseSync(formula, { pretty: false }) : String(formula);
}

function join(boolop: Operator, formulas: Formula[]): Formula {
  const decisive = boolop === 'OR_EXPR';
  const operands = formulas.flatMap((formula) => operandsOf(formula, boolop));
  const distinct = new Map(operands.filter(isNode).map((node) => [sqlOf(node), node]));
  const args = [...distinct.values()];
  const hasOpposites = args.some((node) => 'NullTest' in node && distinct.has(sqlOf(negation(node))));
  if (operands.includes(decisive) || hasOpposites) return decisive;
  return args.length > 1 ? { BoolExpr: { boolop, args } } : (args[0] ?? !decisive);
}

export const allOf = (...formulas: Formula[]): Formula => join('AND_EXPR', formulas);
export const anyOf = (...formulas: Formula[]): Formula => join('OR_EXPR', formulas);

/** The conditions that AND and OR join, at any depth. */
export function atomsOf(formula: Formula): Node[] {
  if (!isNode(formula)) return [];
  const isJoined = 'BoolExpr' in formula && formula.BoolExpr.boolop !== 'NOT_EXPR';
  return isJoined ? (formula.BoolExpr.args ?? []).flatMap(atomsOf) : [formula];
}

/** Replaces each condition that AND and OR join, and simplifies the result. */
export function replaceAtoms(formula: Formula, replace: (atom: Node) => Formula): Formula {
  if (!isNode(formula)) return formula;
  if (!('BoolExpr' in formula) || formula.BoolExpr.boolop === 'NOT_EXPR') return replace(formula);
  const { boolop = 'AND_EXPR', args = [] } = formula.BoolExpr;
  return join(
    boolop,
    args.map((operand) => replaceAtoms(operand, replace)),
  );
}

export function columnNode(...names: string[]): Node {
  return { ColumnRef: { fields: names.map((sval) => ({ String: { sval } })) } };
}

export function operation(lexpr: Node, operator: string, rexpr: Node): Node {
  return { A_Expr: { kind: 'AEXPR_OP', name: [{ String: { sval: operator } }], lexpr, rexpr } };
}

export const isNotNull = (arg: Node): Node => ({ NullTest: { arg, nulltesttype: 'IS_NOT_NULL' } });

const oppositeOperators: Record<string, string> = {
  '=': '<>',
  '<>': '=',
  '<': '>=',
  '>=': '<',
  '>': '<=',
  '<=': '>',
};
const oppositeKinds: Record<string, NodeOf<'A_Expr'>['kind']> = {
  AEXPR_OP: 'AEXPR_OP',
  AEXPR_IN: 'AEXPR_IN',
  AEXPR_OP_ANY: 'AEXPR_OP_ALL',
  AEXPR_OP_ALL: 'AEXPR_OP_ANY',
};
const oppositeTests = {
  IS_TRUE: 'IS_NOT_TRUE',
  IS_NOT_TRUE: 'IS_TRUE',
  IS_FALSE: 'IS_NOT_FALSE',
  IS_NOT_FALSE: 'IS_FALSE',
  IS_UNKNOWN: 'IS_NOT_UNKNOWN',
  IS_NOT_UNKNOWN: 'IS_UNKNOWN',
} as const;

/** NOT, written without the word where SQL allows it. Like NOT, it is null where the formula is null. */
export function negation(formula: Formula): Formula {
  if (!isNode(formula)) return !formula;
  if ('BoolExpr' in formula) {
    const { boolop, args = [] } = formula.BoolExpr;
    if (boolop === 'NOT_EXPR') return allOf(...args);
    return (boolop === 'AND_EXPR' ? anyOf : allOf)(...args.map(negation));
  }
  if ('NullTest' in formula) {
    const { arg, nulltesttype } = formula.NullTest;
    return { NullTest: { arg, nulltesttype: nulltesttype === 'IS_NULL' ? 'IS_NOT_NULL' : 'IS_NULL' } };
  }
  if ('BooleanTest' in formula) {
    const { arg, booltesttype = 'IS_TRUE' } = formula.BooleanTest;
    return { BooleanTest: { arg, booltesttype: oppositeTests[booltesttype] } };
  }
  if ('A_Expr' in formula) {
    const kind = oppositeKinds[formula.A_Expr.kind ?? ''];
    const sval = oppositeOperators[lastName(formula.A_Expr.name) ?? ''];
    if (kind && sval) return { A_Expr: { ...formula.A_Expr, kind, name: [{ String: { sval } }] } };
  }
  return { BoolExpr: { boolop: 'NOT_EXPR', args: [formula] } };
}

/** Moves each NOT inwards as far as it goes, so that a condition has one form however it was written. */
export function withoutOuterNots(formula: Formula): Formula {
  return replaceAtoms(formula, (atom) => {
    const [negated] = 'BoolExpr' in atom ? (atom.BoolExpr.args ?? []) : [];
    return negated ? negation(withoutOuterNots(negated)) : atom;
  });
}

/** `false` if the formula holds for no row, as far as its tests for null show. */
export function unlessImpossible(formula: Formula): Formula {
  const [test] = atomsOf(formula).filter((atom) => 'NullTest' in atom);
  if (!test) return formula;
  const [same, opposite] = [sqlOf(test), sqlOf(negation(test))];
  const given = (holds: boolean): Formula =>
    replaceAtoms(formula, (atom) =>
      sqlOf(atom) === same ? holds : sqlOf(atom) === opposite ? !holds : atom,
    );
  return [true, false].some((holds) => unlessImpossible(given(holds)) !== false) && formula;
}

/** The rows that a formula does not select, those for which it is null included. */
export function complementOf(formula: Formula, nullableColumnsOf: (atom: Node) => string[]): Formula {
  const complement = (part: Formula, testedForNull: string[]): Formula => {
    if (!isNode(part)) return !part;
    if (conjunctsOf(part).length > 1)
      return anyOf(...conjunctsOf(part).map((one) => complement(one, testedForNull)));
    const alternatives = alternativesOf(part);
    if (alternatives.length === 1) {
      const isNeverNull = nullableColumnsOf(part).every((name) =>
        testedForNull.includes(sqlOf(columnNode(name))),
      );
      return isNeverNull ? negation(part) : { BooleanTest: { arg: part, booltesttype: 'IS_NOT_TRUE' } };
    }
    // Beside `x IS NULL`, a comparison of x needs no care for null.
    const nulls = alternatives.flatMap((one) =>
      'NullTest' in one && one.NullTest.nulltesttype === 'IS_NULL' && one.NullTest.arg
        ? [sqlOf(one.NullTest.arg)]
        : [],
    );
    return allOf(...alternatives.map((one) => complement(one, [...testedForNull, ...nulls])));
  };
  return complement(formula, []);
}

/** `(a AND b) OR (a AND c)` as `a AND (b OR c)`. */
export function factored(formula: Formula): Formula {
  const branches = alternativesOf(formula).map(conjunctsOf);
  if (branches.length < 2) return formula;
  const isShared = (node: Node): boolean =>
    branches.every((branch) => branch.map(sqlOf).includes(sqlOf(node)));
  const rests = branches.map((branch) => allOf(...branch.filter((node) => !isShared(node))));
  return allOf(...(branches[0] ?? []).filter(isShared), anyOf(...rests));
}
