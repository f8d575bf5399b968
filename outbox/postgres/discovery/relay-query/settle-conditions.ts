import { MissingValues } from '@/outbox/discovery';
import type { Transaction } from '@/outbox/postgres/connection';
import { nowAs } from '@/outbox/postgres/discovery/assignments';
import { timeOf } from '@/outbox/postgres/discovery/infer-times';
import { ask, assume, type Note } from '@/outbox/postgres/discovery/inference';
import { neverDueMarker } from '@/outbox/postgres/discovery/markers';
import type { Profile } from '@/outbox/postgres/discovery/profile';
import { type Node, nodesIn, parseExpression, replaceNodes } from '@/outbox/postgres/parser';
import { isClock, isSuppliedTime, parametersIn, sidesOf } from './expressions';
import { allOf, columnNode, type Formula, isNotNull, operation, sqlOf } from './formulas';
import type { Parameter } from './pasted-text';
import { whyUnusable } from './plan-condition';
import type { Condition } from './roles';
import { formulaOf } from './settled-query';
import { holdsTime, mappedEndOf } from './waits';

/** A condition as a mapping can hold it. */
export interface SettledCondition extends Condition {
  /** With no parameter and no side effect. A wait for a due time counts as over. */
  formula: Formula;
  notes: Note[];
}

/** The condition with its parameters as the query wrote them. */
export function asWritten(atom: Node, parameters: Parameter[]): string {
  return sqlOf(atom).replace(/\$(\d+)/g, (mark, number: string) => {
    const { written, name } = parameters[Number(number) - 1] ?? { written: mark };
    return /\w{2}|\d/.test(written) ? written : `$${name}`;
  });
}

async function presentFor({ wait, column }: Condition, profile: Profile): Promise<Node> {
  const mapped = wait ? mappedEndOf(wait, profile) : column && timeOf(column, profile)?.mapped;
  return (await parseExpression(nowAs(mapped))).node ?? columnNode('now');
}

function needsValue({ atom, role, wait, column }: Condition, profile: Profile): boolean {
  if (wait || ['passing', 'position', 'scope', 'unclaimed'].includes(role)) return false;
  return (
    parametersIn(atom).length > 0 && !(column && holdsTime(column, profile) && isExpiry(atom, column.name))
  );
}

/** `expires_at > $1`. */
function isExpiry(atom: Node, name: string): boolean {
  return /expir|until|deadline/i.test(name) && isSuppliedTime(sidesOf(atom)?.lesser);
}

/** Fails with the parameters that decide a row's state and have no value. */
export function requireValues(conditions: Condition[], parameters: Parameter[], profile: Profile): void {
  const needed = conditions
    .filter((condition) => needsValue(condition, profile))
    .flatMap(({ atom }) =>
      parametersIn(atom).map((number) => ({
        name: parameters[number - 1]?.name ?? '',
        usedIn: asWritten(atom, parameters),
      })),
    );
  if (needed.length > 0) throw new MissingValues([...new Map(needed.map((one) => [one.name, one])).values()]);
}

async function settleWait(
  condition: Condition,
  text: string,
  profile: Profile,
): Promise<Pick<SettledCondition, 'formula' | 'notes'>> {
  const { role, wait, atom } = condition;
  if (!wait || role === 'passing') return { formula: true, notes: [] };
  const { column, end, endsAtColumn, holdsItsEnd, isSupplied } = wait;
  const notes = isSupplied
    ? [assume(`In \`${text}\`, the time that the relay supplies is taken to be the present.`)]
    : [];
  // A row whose time is null is never due.
  if (role === 'due') {
    const canBeNull = !column.notNull && !nodesIn(atom).some((node) => 'CoalesceExpr' in node);
    const neverDue = neverDueMarker(column);
    const formula = allOf(
      !canBeNull || isNotNull(columnNode(column.name)),
      await formulaOf(neverDue?.unset, true),
    );
    if (neverDue) notes.push(neverDue.note);
    const unknownDelay = `The delay in \`${text}\` has no value, so a row that waits for its next try counts as due. Give the value with --param.`;
    return { formula, notes: end ? notes : [assume(unknownDelay)] };
  }
  if (end && (holdsItsEnd || !isSupplied || !endsAtColumn))
    return { formula: isSupplied ? operation(end, '<', await presentFor(condition, profile)) : atom, notes };
  const note = assume(
    `How long a claim lasts is not known from \`${text}\`, so a claimed row counts as in flight until the relay takes it again. Give the value with --param, such as "now() - interval '5 minutes'".`,
  );
  return { formula: false, notes: [note] };
}

async function settle(
  condition: Condition,
  text: string,
  profile: Profile,
): Promise<Pick<SettledCondition, 'formula' | 'notes'>> {
  const { atom, role, wait, column } = condition;
  if (wait || role === 'passing') return settleWait(condition, text, profile);
  if (role === 'position') return { formula: true, notes: [] };
  const sides = sidesOf(atom);
  if (sides && column && isExpiry(atom, column.name)) {
    const note = assume(`In \`${text}\`, the time that the relay supplies is taken to be the present.`);
    return { formula: operation(sides.greater, '>', await presentFor(condition, profile)), notes: [note] };
  }
  if (parametersIn(atom).length === 0) return { formula: atom, notes: [] };
  if (role === 'unclaimed') return { formula: false, notes: [] };
  const note = assume(
    `\`${text}\` is taken to differ from one poll to the next, so rows count whatever their value. To watch one value, give it with --param.`,
  );
  return { formula: true, notes: [note] };
}

export async function settleCondition(
  transaction: Transaction,
  condition: Condition,
  parameters: Parameter[],
  profile: Profile,
): Promise<SettledCondition> {
  const text = asWritten(condition.atom, parameters);
  const settled = await settle(condition, text, profile);
  if (typeof settled.formula === 'boolean') return { ...condition, ...settled };
  // A reading must see one present throughout, which clock_timestamp() does not give.
  const now = (await parseExpression('now()')).node;
  const formula = replaceNodes(settled.formula, (node) =>
    'FuncCall' in node && isClock(node) ? now : undefined,
  );
  const reason = await whyUnusable(transaction, profile, formula);
  if (!reason) return { ...condition, ...settled, formula };
  const note = assume(`\`${text}\` in the relay's query cannot be read, and is left out: ${reason}.`);
  return {
    ...condition,
    role: 'passing',
    formula: true,
    notes: [ask(note, `Which rows does \`${text}\` keep from the relay?`, 'backlog', 'dead')],
  };
}
