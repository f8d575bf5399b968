import type { TableReference } from '@/contract/change-summary';
import { limits } from '@/contract/limits';
import type { PreviewWarning } from '@/contract/operation';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { planWarnings } from '@/core/operations/dry-run/plan-warnings';
import type { StoredOperation } from '@/core/operations/stored-operation';
import type { DryRunResult } from '@/core/operations/strategies/strategy';
import type { Source } from '@/core/sources/source';
import type { ChangePlan, RowSelection } from '@/outbox/changes';
import type { RowFilter } from '@/outbox/row-query';
import { freezeErasure, type FrozenErasure } from './freeze-erasure';
import { mentionsOf } from './mentions';
import { findOpenOperationsNaming } from './operation-texts';
import { learnWords } from './person-words';
import { requireSecrets, selectionOf } from './search';
import { sealSecrets } from './secrets';

async function readWords(
  { outbox, settings }: Source,
  q: string,
  selection: RowSelection & { filter: RowFilter },
  tables: TableReference[],
  { own, others }: FrozenErasure['archived'],
): Promise<string[]> {
  const { filter } = selection;
  const opposite: RowFilter = { ...filter, condition: { kind: 'not', condition: filter.condition } };
  for (const { name: table } of tables) {
    for (const [texts, wanted] of [
      [own, filter],
      [others, opposite],
    ] as const) {
      const rows = await outbox.changes.texts(
        { ...selection, table, filter: wanted },
        limits.erasureRowsRead,
      );
      texts.push(...rows.map((row) => row.texts));
    }
  }
  return learnWords(settings, q, own, others);
}

function warningsOf({ byState, held, unreadChunks }: FrozenErasure, cancelled: number): PreviewWarning[] {
  const undelivered = (['pending', 'inFlight', 'dead'] as const).reduce(
    (sum, state) => sum + (byState.get(state) ?? 0),
    0,
  );
  const counted: Required<Omit<PreviewWarning, 'sql'>>[] = [
    {
      code: 'undelivered',
      count: undelivered,
      message: `${countOf(undelivered, 'row has', 'rows have')} not been delivered. The relay will find nothing to send, unless it has read a row already.`,
    },
    {
      code: 'held',
      count: held,
      message: `${countOf(held, 'row or copy is', 'rows and copies are')} under a hold, and will stay. Erase again once it is lifted.`,
    },
    {
      code: 'archive-damaged',
      count: unreadChunks,
      message: `${countOf(unreadChunks, 'chunk')} of the archive cannot be searched in full: damaged, missing, or with columns that the table no longer has. Copies there may stay.`,
    },
    {
      code: 'cancels-others',
      count: cancelled,
      message: `It will cancel ${countOf(cancelled, 'open operation')} whose filter or change names the person.`,
    },
  ];
  return [
    { code: 'no-archive', message: 'No copy is kept. This cannot be undone.' },
    ...counted.filter(({ count }) => count > 0),
  ];
}

export async function previewErasure(
  context: Context,
  source: Source,
  operation: StoredOperation,
): Promise<DryRunResult> {
  const { changes } = source.outbox;
  const { q } = requireSecrets(context, operation);
  const selection = await selectionOf(context, source, operation);
  const tables = await changes.tables();
  const main = await changes.plan(selection, false);
  const plans: ChangePlan[] = [main];
  for (const { name } of tables.slice(1))
    plans.push(await changes.plan({ ...selection, table: name }, false));

  const frozen = await freezeErasure(context, source, operation, selection, tables);
  const { rows, copies, chunks } = frozen;
  const words = await readWords(source, q, selection, tables, frozen.archived);
  const cancelled = await findOpenOperationsNaming(context, operation, mentionsOf(words));
  const byState = [...frozen.byState].map(([state, count]) => ({
    label: state ? stateLabels[state] : 'in no state',
    count,
  }));
  return {
    selected: rows + copies,
    changeSummary: { ...main.changeSummary, tables },
    erasureSecrets: sealSecrets(context, { q, words }),
    preview: {
      ...frozen.breakdown,
      quality: 'exact',
      cutoff: null,
      erasure: { rows, byState, copies, chunks },
      samples: frozen.samples,
      change: plans.map(({ description }) => description).join('\n'),
      sql: plans.flatMap(({ statements }) => statements),
      warnings: [...warningsOf(frozen, cancelled.length), ...plans.flatMap(planWarnings)],
      advice: [],
      expectedWalBytes: null,
      expectedArchiveBytes: null,
    },
  };
}
