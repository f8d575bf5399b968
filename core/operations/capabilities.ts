import type { Capability } from '@/contract/api/operations';
import type { SourceSettings } from '@/contract/config/source';
import { kindTraits, operationKinds } from '@/contract/kinds';
import type { Source } from '@/core/sources/source';
import { configuredRepairOf, type Readiness, type ReadinessReport, readOnlyReasons } from '@/outbox/changes';
import { whyNotAllowed } from './allowed-kinds';
import { kinds } from './kinds/kinds';

const changes = operationKinds.flatMap((kind) => {
  const { repair } = kinds[kind];
  return repair ? kindTraits[kind].takes.map((state) => ({ kind, repair, state })) : [];
});

function describeReadiness(
  settings: SourceSettings,
  { kind, repair, state }: (typeof changes)[number],
  readiness: Readiness,
  proposals: ReadinessReport<unknown>['proposals'],
): Omit<Capability, 'kind' | 'state'> {
  if ('refusal' in readiness) return { unavailable: readiness.refusal, yaml: null, grant: null };
  const { writable, allow } = settings;
  const notAllowed = whyNotAllowed(settings, kind);
  const needed = configuredRepairOf({ repair, state });
  const proposal = needed && proposals[needed];
  const needs = [
    !writable && readOnlyReasons.setting,
    notAllowed,
    proposal !== undefined && `It has no \`${needed}\` setting.`,
    readiness.missingGrants.length > 0 && "The console's database role lacks a privilege.",
  ];
  const yaml = [
    !writable && 'writable: true',
    notAllowed && `allow: [${[...allow, kind].join(', ')}]`,
    proposal,
  ];
  return {
    unavailable: needs.filter(Boolean).join(' ') || null,
    yaml: yaml.filter(Boolean).join('\n') || null,
    grant: readiness.missingGrants.join('\n') || null,
  };
}

/** Each repair of each state: whether it can run, and otherwise the config and the grant that would let it. */
export async function readCapabilities({ outbox, settings }: Source): Promise<Capability[]> {
  const { answers, proposals } = await outbox.changes.readiness(changes);
  return answers.map(({ change, ...readiness }) => ({
    kind: change.kind,
    state: change.state,
    ...describeReadiness(settings, change, readiness, proposals),
  }));
}
