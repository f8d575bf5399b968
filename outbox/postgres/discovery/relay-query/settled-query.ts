import type { Profile } from '@/outbox/postgres/discovery/profile';
import { type Node, nodesIn, parseExpression } from '@/outbox/postgres/parser';
import { columnNamesIn } from './expressions';
import { allOf, atomsOf, complementOf, conjunctsOf, type Formula, replaceAtoms } from './formulas';
import type { Role } from './roles';
import type { SettledCondition } from './settle-conditions';

/** Works on the parts of a query's condition, knowing each one's role. */
export interface SettledQuery {
  conditions: SettledCondition[];
  /** The operands of the outermost AND that pass a test of their roles. */
  partsOf(formula: Formula, test: (roles: Role[]) => boolean): Formula;
  /** The formula as a mapping holds it. Where `replace` returns a formula, that stands in for the condition. */
  settle(formula: Formula, replace?: (condition: SettledCondition) => Formula | undefined): Formula;
  /** The rows that a formula does not select. */
  complement(formula: Formula): Formula;
}

export const only =
  (wanted: Role) =>
  (roles: Role[]): boolean =>
    roles.every((role) => role === wanted);

/** `otherwise` stands in where there is no text. */
export async function formulaOf(text: string | undefined, otherwise: boolean): Promise<Formula> {
  return text === undefined ? otherwise : ((await parseExpression(text)).node ?? otherwise);
}

/** A column with a default counts as never null unless a row shows otherwise, which keeps predicates fit for an index. */
function nullableColumnsOf(atom: Node, { columns }: Profile): string[] {
  if (nodesIn(atom).some((node) => 'NullTest' in node || 'BooleanTest' in node || 'CoalesceExpr' in node))
    return [];
  const nullable = columns.filter(
    ({ notNull, hasDefault, sample }) => !notNull && (!hasDefault || sample.includes(null)),
  );
  return columnNamesIn(atom).filter((name) => nullable.some((column) => column.name === name));
}

export function settledQuery(conditions: SettledCondition[], profile: Profile): SettledQuery {
  const conditionFor = (atom: Node): SettledCondition | undefined =>
    conditions.find((one) => one.atom === atom);
  const rolesIn = (formula: Formula): Role[] =>
    atomsOf(formula).flatMap((atom) => conditionFor(atom)?.role ?? []);
  return {
    conditions,
    partsOf: (formula, test) => allOf(...conjunctsOf(formula).filter((part) => test(rolesIn(part)))),
    settle: (formula, replace) =>
      replaceAtoms(formula, (atom) => {
        const condition = conditionFor(atom);
        return condition ? (replace?.(condition) ?? condition.formula) : atom;
      }),
    complement: (formula) => complementOf(formula, (atom) => nullableColumnsOf(atom, profile)),
  };
}
