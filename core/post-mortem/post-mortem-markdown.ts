import type { PostMortem, SourceAccount, Span } from '@/contract/api/post-mortem';
import { type Figure, qualifiers } from '@/contract/figure';
import { operationVerb } from '@/contract/kinds';
import { type OperationSummary, resultLabels } from '@/contract/operation';
import { describeApproval, describeCounts, describeSelection } from '@/contract/operation-wording';
import { formatCount, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { plain, plainCause } from '@/core/markdown';
import { approvedAtOf } from './times';

const clock = (time: string): string => time.slice(0, 19).replace('T', ' ');
const shown = ({ value, quality }: Figure, format: (value: number) => string): string =>
  value === null ? 'unknown' : qualifiers[quality] + format(value);

function table(head: string[], rows: string[][]): string[] {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  return rows.length === 0 ? ['None.', ''] : [line(head), line(head.map(() => '---')), ...rows.map(line), ''];
}

const bars = '▁▂▃▄▅▆▇█';
const chartWidth = 72;

/** In characters, which any viewer of Markdown can show. A dot is a time with no reading. */
function chartOf(values: (number | null)[]): string {
  const stepsInBar = Math.ceil(values.length / chartWidth);
  const highest = Math.max(1, ...values.map((value) => value ?? 0));
  return Array.from({ length: Math.ceil(values.length / stepsInBar) }, (_, index) => {
    const known = values
      .slice(index * stepsInBar, (index + 1) * stepsInBar)
      .filter((value) => value !== null);
    return known.length === 0 ? '·' : bars[Math.ceil((Math.max(...known) / highest) * (bars.length - 1))];
  }).join('');
}

function sourceLines({ source, history, peaks, times, causes }: SourceAccount): string[] {
  const peak = (figure: Figure): string =>
    shown(figure, formatCount) + (figure.value && figure.at ? `, at ${clock(figure.at)}` : '');
  const span = (time: Span): string => `${shown(time, formatSeconds)}. ${plain(time.note)}`;
  return [
    `## ${plain(source)}`,
    '',
    `- **Peak backlog:** ${peak(peaks.backlog)}`,
    `- **Peak of dead rows:** ${peak(peaks.dead)}`,
    `- **Time to detect:** ${span(times.detect)}`,
    `- **Time to approve:** ${span(times.approve)}`,
    `- **Time to drain:** ${span(times.drain)}`,
    '',
    'Over the whole range, each line from 0 to its peak. A dot is a time with no reading.',
    '',
    '```text',
    `Backlog ${chartOf(history.series.backlog)}`,
    `Dead    ${chartOf(history.series.dead)}`,
    '```',
    '',
    '### Causes',
    '',
    ...table(
      ['Cause', 'Selected by operations', 'Dead now'],
      causes.map(({ template, selected, deadNow }) => [
        plainCause(template),
        formatCount(selected),
        deadNow === null ? 'unknown' : formatCount(deadNow),
      ]),
    ),
  ];
}

function operationLines(operation: OperationSummary, publicUrl: string): string[] {
  const { id, kind, state, source, counts, select, status, statusReason, result, startedAt, finishedAt } =
    operation;
  const approvedAt = approvedAtOf(operation);
  const facts = {
    Selection: describeSelection(operation),
    Filter: select.q && plain(select.q),
    Requested: `${clock(operation.submittedAt ?? operation.createdAt)} by ${plain(operation.requestedBy)}: ${plain(operation.reason ?? '')}`,
    Approval: [approvedAt && clock(approvedAt), plain(describeApproval(operation))]
      .filter(Boolean)
      .join(', '),
    Ran: startedAt && `${clock(startedAt)} to ${finishedAt ? clock(finishedAt) : 'now'}`,
    Status: [status === 'awaitingApproval' ? 'awaiting approval' : status, plainCause(statusReason ?? '')]
      .filter(Boolean)
      .join(': '),
    Result: result && `${resultLabels[result]}: ${describeCounts(operation)}`,
    Page: `<${publicUrl}/operations/${id}>`,
  };
  return [
    `### ${operationVerb(kind, state)} of ${countOf(counts.selected, 'row')} in ${plain(source)}`,
    '',
    ...Object.entries(facts).flatMap(([name, value]) => (value ? `- **${name}:** ${value}` : [])),
    '',
  ];
}

export function postMortemMarkdown(
  { from, to, at, sources, findings, alerts, operations, gaps }: PostMortem,
  publicUrl: string,
): string {
  return [
    `# Post-mortem: ${sources.map(({ source }) => plain(source)).join(', ')}`,
    '',
    `From ${clock(from)} to ${clock(to)}, as known at ${clock(at)}. All times are UTC.`,
    '',
    ...gaps.flatMap((gap) => [`> ${plain(gap)}`, '']),
    ...sources.flatMap(sourceLines),
    '## Findings',
    '',
    ...table(
      ['First seen', 'Last seen', 'Source', 'Severity', 'Finding'],
      findings.map((one) => [
        clock(one.firstSeenAt),
        one.isOpen ? 'still there' : clock(one.lastSeenAt),
        plain(one.source),
        one.severity,
        plainCause(one.message),
      ]),
    ),
    '## Alerts',
    '',
    ...table(
      ['Fired', 'Resolved', 'Source', 'Rule', 'Message'],
      alerts.map((one) => [
        clock(one.firedAt),
        one.resolvedAt ? `${clock(one.resolvedAt)}: ${plain(one.resolution ?? '')}` : 'still firing',
        plain(one.source),
        `${plain(one.rule)} (${one.severity}${one.wasSilenced ? ', silenced' : ''})`,
        plainCause(one.message),
      ]),
    ),
    '## Operations',
    '',
    ...(operations.length === 0
      ? ['None.', '']
      : operations.flatMap((operation) => operationLines(operation, publicUrl))),
  ].join('\n');
}
