import { describeChanges } from '@/contract/config/describe-changes';
import type { ConfigDiff } from '@/core/config/diff-config';

const section = (heading: string, lines: string[]): string[] =>
  lines.length === 0 ? [] : [[heading, ...lines.map((line) => `  ${line}`)].join('\n')];

export function affectsWork({ operations, policies, autoReplays, holds }: ConfigDiff): boolean {
  return [operations, policies, autoReplays, holds].some((list) => list.length > 0);
}

export function configDiffText(diff: ConfigDiff): string {
  const approvals = (list: ConfigDiff['policies']): string[] =>
    list.map(
      ({ source, approvedBy, approvedAt, reason }) =>
        `${source}, approved by ${approvedBy} at ${approvedAt}: ${reason}`,
    );
  return [
    describeChanges(diff).join('\n') || 'No setting differs from the config that was last loaded.',
    ...section('A reload would be refused, since these take a restart:', diff.needRestart),
    ...section(
      'It would void these operations:',
      diff.operations.map(
        ({ id, source, kind, status, reason }) => `${source}, ${kind} ${id} (${status}): ${reason}`,
      ),
    ),
    ...section('It would void the approval of these retention policies:', approvals(diff.policies)),
    ...section('It would void the approval of these automatic replays:', approvals(diff.autoReplays)),
    ...section(
      'It would affect these holds, which stay in force:',
      diff.holds.map(({ id, source, placedBy, reason }) => `${source}, hold ${id} by ${placedBy}: ${reason}`),
    ),
    ...(affectsWork(diff) ? [] : ['It would void nothing.']),
  ].join('\n\n');
}
