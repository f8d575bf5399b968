import {
  type Certificate,
  certificateVerdict,
  erasedLabels,
  remainingLabels,
  tallyOf,
} from '@/contract/erasure';
import { sourceEventSentences } from '@/contract/incarnation';
import { kindTraits, operationVerb } from '@/contract/kinds';
import { type OperationSummary, resultLabels, type Signature, type Tally } from '@/contract/operation';
import { freedBytesOf, partitionLabels, type PurgedPartition } from '@/contract/partitions';
import { formatBytes } from '@/contract/quantities';
import { outcomeLabels, type Receipt } from '@/contract/receipt';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { plain, plainCause } from '@/core/markdown';

const readings: Record<Receipt['reading'], string> = {
  following: 'some may still change',
  final: 'final',
  live: 'live from the source, so later operations change them',
};

const signed = ({ by, at, reason }: Signature): string =>
  `${plain(by)}, ${at}${reason ? `: ${plain(reason)}` : ''}`;

function certificateLines(certificate: Certificate): string[] {
  const table = (title: string, lines: Tally): string[] => [
    `| ${title} | Count |`,
    '| --- | ---: |',
    ...lines.map(({ label, count }) => `| ${label} | ${count} |`),
    '',
  ];
  return [
    '## Certificate of erasure',
    '',
    `${certificateVerdict(certificate)} Searched at ${certificate.at}.`,
    '',
    ...table('Erased', tallyOf(certificate.erased, erasedLabels)),
    ...table('Found by the last search', tallyOf(certificate.remaining, remainingLabels)),
    'Out of reach of the console:',
    '',
    ...certificate.outOfReach.map((place) => `- ${place}`),
    '',
  ];
}

function partitionLines(partitions: PurgedPartition[]): string[] {
  const lines = partitions.map(({ name, status, rows, bytes, reason, problem }) => {
    const label = status === 'planned' ? 'Not dropped' : partitionLabels[status];
    return `| ${plain(name)} | ${label} | ${rows ?? ''} | ${formatBytes(bytes)} | ${plain(problem ?? reason ?? '')} |`;
  });
  const header = ['| Partition | Outcome | Rows | Size | Why |', '| --- | --- | ---: | ---: | --- |'];
  return lines.length > 0 ? [...header, ...lines, ''] : [];
}

function memberLines(members: Receipt['members'] = []): string[] {
  const lines = members.map(({ member, result, outcomes }) => {
    const counts = outcomes.map(({ outcome, count }) => `${outcomeLabels[outcome]} (${count})`).join('; ');
    return `| ${plain(member)} | ${result ? resultLabels[result] : 'Not started'} | ${counts} |`;
  });
  return lines.length > 0 ? ['| Member | Result | Outcomes |', '| --- | --- | --- |', ...lines, ''] : [];
}

export function receiptMarkdown(
  operation: OperationSummary & { partitions: PurgedPartition[] },
  receipt: Receipt,
  link: string,
): string {
  const { kind, state, source, counts, brokenGlass, partitions } = operation;
  const facts = {
    Operation: `<${link}>`,
    Result: receipt.result && resultLabels[receipt.result],
    Status: [operation.status, plainCause(operation.statusReason ?? '')].filter(Boolean).join(': '),
    Requested: signed({
      by: operation.requestedBy,
      at: operation.submittedAt ?? operation.createdAt,
      reason: operation.reason,
    }),
    Approved: operation.approvals.map(signed).join('; '),
    'Broken glass':
      brokenGlass &&
      `${signed(brokenGlass)} (${brokenGlass.review ? `reviewed by ${signed(brokenGlass.review)}` : 'not reviewed'})`,
    Started: operation.startedAt,
    Finished: operation.finishedAt,
    'Disk freed': partitions.length > 0 && formatBytes(freedBytesOf(partitions)),
    'Source event':
      operation.sourceEvent &&
      `${operation.sourceEvent.at}: ${sourceEventSentences[operation.sourceEvent.type]}`,
    'Outcomes read': `${receipt.at} (${readings[receipt.reading]})`,
    Consumed: receipt.consumed
      .map(({ inbox, count }) => `${count ?? 'an unknown number'} by ${plain(inbox)}`)
      .join('; '),
    'Delivered, and not consumed': receipt.lacking
      .map(({ inbox, count }) => `${count} by ${plain(inbox)}`)
      .join('; '),
    'Taken later': receipt.later
      .map((later) => `${countOf(later.rows, 'row')} by the ${later.kind} ${later.id}`)
      .join('; '),
    'Newly matching': receipt.newlyMatching && countOf(receipt.newlyMatching, 'row'),
  };
  const rows = receipt.outcomes.map(({ outcome, count, details }) => {
    const reasons = details.map((detail) => `${plainCause(detail.label)} (${detail.count})`).join('; ');
    return `| ${outcomeLabels[outcome]} | ${count} | ${reasons} |`;
  });
  return [
    `# ${operationVerb(kind, state)} of ${countOf(counts.selected, kindTraits[kind].erases ? 'row' : `${stateLabels[state]} row`)} in ${plain(source)}`,
    '',
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `- **${name}:** ${value}` : [])),
    '',
    '| Outcome | Rows | Details |',
    '| --- | ---: | --- |',
    ...rows,
    '',
    ...memberLines(receipt.members),
    ...(receipt.certificate ? certificateLines(receipt.certificate) : []),
    ...partitionLines(partitions),
  ].join('\n');
}
