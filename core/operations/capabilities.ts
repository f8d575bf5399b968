import type { Capability } from '@/contract/api/operations';
import type { SourceSettings } from '@/contract/config/source';
import { kindTraits, operationKinds } from '@/contract/kinds';
import type { Source } from '@/core/sources/source';
import { type Readiness, readOnlyReasons, type Repair } from '@/outbox/changes';
import { kinds } from './kinds/kinds';

const changes = operationKinds.flatMap((kind) => {
  const { repair } = kinds[kind];
  return repair ? kindTraits[kind].takes.map((state) => ({ kind, repair, state })) : [];
});

function describeReadiness(
  { writable }: SourceSettings,
  repair: Repair,
  readiness: Readiness,
  proposal: string | undefined,
): Omit<Capability, 'kind' | 'state'> {
  if ('refusal' in readiness) return { unavailable: readiness.refusal, yaml: null, grant: null };
  const needs = [
    !writable && readOnlyReasons.setting,
    proposal !== undefined && `It has no \`${repair}\` setting.`,
    readiness.missingGrants.length > 0 && "The console's database role lacks a privilege.",
  ];
  return {
    unavailable: needs.filter(Boolean).join(' ') || null,
    yaml: [!writable && 'writable: true', proposal].filter(Boolean).join('\n') || null,
    grant: readiness.missingGrants.join('\n') || null,
  };
}

/** Each repair of each state: whether it can run, and otherwise the config and the grant that would let it. */
export async function readCapabilities({ outbox, settings }: Source): Promise<Capability[]> {
  const { answers, proposals } = await outbox.changes.readiness(changes);
  return answers.map(({ change: { kind, repair, state }, ...readiness }) => ({
    kind,
    state,
    ...describeReadiness(settings, repair, readiness, proposals[repair]),
  }));
}
