// What the frozen set and the sweep share: both run one of the source's repairs on the rows of a selection.
import { describeDuration, duration } from '@/contract/duration';
import { ConsoleError } from '@/contract/errors';
import { kindTraits, selectedState } from '@/contract/kinds';
import { type PreviewWarning, selectedCauses, type Selection } from '@/contract/operation';
import { type State, stateLabels } from '@/contract/states';
import type { Context } from '@/core/context';
import { checkChange } from '@/core/operations/content/check-change';
import { fieldsOf } from '@/core/operations/content/rewrite-content';
import { planWarnings } from '@/core/operations/dry-run/plan-warnings';
import type { OperationRequest } from '@/core/operations/insert-operation';
import { readReceiptIds } from '@/core/operations/outcomes/receipt-ids';
import { loadOperation, type StoredOperation } from '@/core/operations/stored-operation';
import { readProtection } from '@/core/protection/read-protection';
import type { Source } from '@/core/sources/source';
import { checkFilter } from '@/core/triage/check-filter';
import {
  type Candidate,
  type ChangePlan,
  configuredRepairOf,
  type Cutoffs,
  type Repair,
  type RowSelection,
} from '@/outbox/changes';

/** Chooses among a frozen set's rows, and puts the first `canary` of them ahead of the others. */
export type Arrange = (
  context: Context,
  source: Source,
  operation: StoredOperation,
  selection: RowSelection,
  overtakenIds: Set<string> | undefined,
) => Promise<{
  selection: RowSelection;
  canary: number;
  reorder(pages: AsyncIterable<Candidate[]>): AsyncIterable<Candidate[]>;
}>;

export interface RepairOptions {
  repair: Repair;
  /** What the kind has to say about its plan. */
  warnings?(operation: StoredOperation, plan: ChangePlan): PreviewWarning[];
  /** The dry run estimates how much log and archive the deletion writes. */
  estimatesCosts?: boolean;
  arrange?: Arrange;
}

function invalid(message: string): never {
  throw new ConsoleError('invalid-input', message);
}

function checkParts({ settings }: Source, { kind, selection }: OperationRequest, state: State): void {
  const { ids, q, olderThan, operation, keepUnconsumed, receipt } = selection;
  const causes = selectedCauses(selection);
  const { needsNarrowing, respectsHolds } = kindTraits[kind];
  if (operation) invalid('select.operation: only a restore or a recall selects by operation.');
  if (selection.columns || selection.convert)
    invalid(
      'select: `columns` and `convert` are for a restore or a recall, and for a resend with `archived`.',
    );
  if (receipt && ids) invalid('select: give `receipt` or `ids`, not both.');
  if (selection.cause !== undefined && selection.causes)
    invalid('select: give `cause` or `causes`, not both.');
  if (causes && state !== 'dead' && state !== 'retrying')
    invalid('select.cause: only dead and retrying rows have a cause.');
  if (needsNarrowing && !olderThan && !ids && !q?.trim() && !causes && !receipt)
    invalid(`select: a ${kind} needs \`olderThan\`, \`ids\`, \`q\` or \`cause\`.`);
  if (keepUnconsumed && (!respectsHolds || state !== 'sent' || Object.keys(settings.inboxes).length === 0))
    invalid('select.keepUnconsumed: it is for a purge of sent rows, in a source that names its `inboxes`.');
}

function checkMinAge({ settings: { purge } }: Source, { olderThan }: Selection): void {
  if (purge?.minAge !== undefined && (!olderThan || duration.parse(olderThan) < purge.minAge))
    invalid(
      `select.olderThan: must be at least ${describeDuration(purge.minAge)}, since this source keeps its rows that long (\`purge.minAge\`).`,
    );
}

async function checkRows(
  repair: Repair,
  context: Context,
  source: Source,
  request: OperationRequest,
): Promise<State> {
  const { kind, selection } = request;
  const { takes } = kindTraits[kind];
  const state = selectedState(kind, selection.state) ?? invalid(`select.state: a ${kind} needs one.`);
  checkParts(source, request, state);
  if (repair === 'purge') checkMinAge(source, selection);
  if (!takes.includes(state)) {
    const allowed = takes.map((name) => stateLabels[name]).join(', ');
    throw new ConsoleError(
      'not-supported',
      `${/^[aeiou]/.test(kind) ? 'An' : 'A'} ${kind} takes rows that are ${allowed}; not ones that are ${stateLabels[state]}.`,
    );
  }
  if (selection.receipt && (await loadOperation(context, selection.receipt.operation)).sourceId !== source.id)
    invalid('select.receipt: that operation belongs to another source.');
  await source.outbox.changes.check({
    repair,
    state,
    fields: fieldsOf(source.settings, request),
    ids: selection.ids,
    filter: selection.q ? checkFilter(source.settings, selection.q) : undefined,
    cutoffs: await readCutoffs(source, selection),
  });
  return state;
}

export function checkRepair(
  { repair }: RepairOptions,
  context: Context,
  source: Source,
  request: OperationRequest,
): Promise<State> {
  if (!kindTraits[request.kind].changesContent) return checkRows(repair, context, source, request);
  return checkChange(repair, context, source, request, (state) =>
    checkRows(repair, context, source, { ...request, selection: { ...request.selection, state } }),
  );
}

/** What `olderThan` comes to now. */
export async function readCutoffs(
  { outbox }: Source,
  { olderThan }: Selection,
): Promise<Cutoffs | undefined> {
  return olderThan ? outbox.changes.cutoffs(duration.parse(olderThan)) : undefined;
}

/** What `olderThan` came to in the dry run. */
export function frozenCutoffs({ sweep, preview }: StoredOperation): Cutoffs | undefined {
  return sweep ?? (preview?.cutoff ? { cutoff: preview.cutoff, typeCutoffs: {} } : undefined);
}

/** An operation's selection as the source is asked for it, with the holds that are in force now. */
export async function rowSelectionOf(
  context: Context,
  source: Source,
  repair: Repair,
  operation: StoredOperation,
  cutoffs: Cutoffs | undefined,
): Promise<RowSelection> {
  const { kind, state, selection } = operation;
  return {
    repair,
    state,
    fields: fieldsOf(source.settings, operation),
    cutoffs,
    ids: selection.receipt ? await readReceiptIds(context, selection.receipt) : selection.ids,
    filter: selection.q?.trim() ? checkFilter(source.settings, selection.q) : undefined,
    protection: kindTraits[kind].respectsHolds ? await readProtection(context, source, selection) : undefined,
  };
}

export function repairWarnings(
  { repair, warnings }: RepairOptions,
  { settings }: Source,
  operation: StoredOperation,
  plan: ChangePlan,
): PreviewWarning[] {
  const configured = configuredRepairOf({ repair, state: operation.state });
  return [
    ...planWarnings(plan),
    ...(warnings?.(operation, plan) ?? []),
    ...(configured ? settings.warnings[configured] : []).map((message) => ({
      code: 'mapping' as const,
      message,
    })),
  ];
}
