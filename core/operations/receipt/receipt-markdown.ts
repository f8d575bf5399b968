import { outcomeLabels, type Receipt } from '@/contract/api/operations';
import { operationVerb } from '@/contract/kinds';
import type { OperationSummary, Signature } from '@/contract/operation';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';

/** A backslash makes any ASCII punctuation plain, so users' text can start no markup, link or table cell. */
const plain = (text: string): string => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>|~&!@#$:]/g, '\\$&');

const signed = ({ by, at, reason }: Signature): string =>
  `${plain(by)}, ${at}${reason ? `: ${plain(reason)}` : ''}`;

export function receiptMarkdown(operation: OperationSummary, receipt: Receipt, link: string): string {
  const { kind, state, source, counts, brokenGlass } = operation;
  const facts = {
    Operation: `<${link}>`,
    Status: [operation.status, plain(operation.statusReason ?? '')].filter(Boolean).join(': '),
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
    'Outcomes read': receipt.at,
    Consumed: receipt.consumed
      .map(({ inbox, count }) => `${count ?? 'an unknown number'} by ${plain(inbox)}`)
      .join('; '),
    'Newly matching': receipt.newlyMatching && countOf(receipt.newlyMatching, 'row'),
  };
  const rows = receipt.outcomes.map(({ outcome, count, details }) => {
    const reasons = details.map((detail) => `${plain(detail.label)} (${detail.count})`).join('; ');
    return `| ${outcomeLabels[outcome]} | ${count} | ${reasons} |`;
  });
  return [
    `# ${operationVerb(kind, state)} of ${countOf(counts.selected, `${stateLabels[state]} row`)} in ${plain(source)}`,
    '',
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `- **${name}:** ${value}` : [])),
    '',
    '| Outcome | Rows | Details |',
    '| --- | ---: | --- |',
    ...rows,
    '',
  ].join('\n');
}
