import { inArray } from 'drizzle-orm';
import type { CheckSettings, InboxSettings } from '@/contract/config/reconciliation';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { bindingOf } from '@/core/sources/binding';
import type { Source } from '@/core/sources/source';
import { type CheckResult, type InboxResult, reconciliations } from '@/db/schema/reconciliation';

type Stored = typeof reconciliations.$inferSelect;

/** An inbox or a check of the config, with its last reading, unless its settings have changed since. */
interface Subject<Kind, Settings, Result> {
  kind: Kind;
  source: Source;
  name: string;
  settings: Settings;
  hash: string;
  reading?: Omit<Stored, 'result'> & { result: Result | null };
}
export type Inbox = Subject<'inbox', InboxSettings, InboxResult>;
export type Check = Subject<'check', CheckSettings, CheckResult>;

export const hasReconciliation = ({ settings }: Source): boolean =>
  Object.keys({ ...settings.inboxes, ...settings.checks }).length > 0;

export async function readSubjects(
  context: Context,
  all: Source[],
): Promise<{ inboxes: Inbox[]; checks: Check[] }> {
  const sources = all.filter(hasReconciliation);
  const ids = sources.map(({ id }) => id);
  const stored =
    ids.length === 0
      ? []
      : await context.store.select().from(reconciliations).where(inArray(reconciliations.sourceId, ids));
  function subjects<One extends Inbox | Check>(
    kind: One['kind'],
    settingsOf: (source: Source) => Record<string, One['settings']>,
  ): One[] {
    return sources.flatMap((source) =>
      Object.entries(settingsOf(source)).map(([name, settings]) => {
        const hash = keyedHash(
          context.secret,
          kind,
          // The first version, so that an upgrade does not start the comparison anew.
          bindingOf(context, source.settings).versions[0].mapping,
          settings,
          source.settings.masking,
        );
        const reading = stored.find(
          (row) => row.sourceId === source.id && row.kind === kind && row.name === name && row.hash === hash,
        );
        return { kind, source, name, settings, hash, reading } as One;
      }),
    );
  }
  return {
    inboxes: subjects<Inbox>('inbox', ({ settings }) => settings.inboxes),
    checks: subjects<Check>('check', ({ settings }) => settings.checks),
  };
}
