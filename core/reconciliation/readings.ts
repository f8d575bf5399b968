import { inArray } from 'drizzle-orm';
import type { CheckSettings, InboxSettings } from '@/contract/config/reconciliation';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { bindingOf } from '@/core/sources/binding';
import { isSameWork } from '@/core/sources/same-work';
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
  Object.keys(settings.inboxes).length + Object.keys(settings.checks).length > 0;

/** The first version, under the earliest preset with the same sent rows, so that an upgrade does not start a comparison anew. */
function mappingHashOf(context: Context, { settings }: Source): string {
  const same = settings.underEarlierPresets?.find((earlier) =>
    isSameWork(earlier, settings, { kind: 'purge', state: 'sent' }),
  );
  return bindingOf(context, same ?? settings).versions[0].mapping;
}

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
  const byKey = new Map(
    stored.map((row) => [JSON.stringify([row.sourceId, row.kind, row.name, row.hash]), row]),
  );
  function subjects<One extends Inbox | Check>(
    kind: One['kind'],
    settingsOf: (source: Source) => Record<string, One['settings']>,
  ): One[] {
    return sources.flatMap((source) =>
      Object.entries(settingsOf(source)).map(([name, settings]) => {
        const hash = keyedHash(
          context.secret,
          kind,
          mappingHashOf(context, source),
          settings,
          source.settings.masking,
        );
        const reading = byKey.get(JSON.stringify([source.id, kind, name, hash]));
        return { kind, source, name, settings, hash, reading } as One;
      }),
    );
  }
  return {
    inboxes: subjects<Inbox>('inbox', ({ settings }) => settings.inboxes),
    checks: subjects<Check>('check', ({ settings }) => settings.checks),
  };
}
