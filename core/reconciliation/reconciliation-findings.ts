import type { Figure } from '@/contract/figure';
import { type Finding, sourcePath } from '@/contract/health';
import { countOf } from '@/contract/wording';
import type { Context } from '@/core/context';
import { type Check, type Inbox, readSubjects } from './readings';
import { checkReport, inboxReport } from './reports';

const rowsShown = 3;

const counted = ({ value, quality }: Figure, noun: string, plural?: string): string =>
  `${quality === 'atLeast' ? 'at least ' : ''}${countOf(value ?? 0, noun, plural)}`;

function findingOf(subject: Inbox | Check): Finding | undefined {
  const { kind, name, reading } = subject;
  if (reading?.problem) {
    const message = `The ${kind} ${name} cannot be read, so it proves nothing for now.`;
    return {
      code: 'reconciliation-failing',
      severity: 'warning',
      message,
      evidence: [reading.problem],
      nextStep: 'Mend its settings, its grants or its index.',
    };
  }
  if (subject.kind === 'inbox') {
    const { unconsumed } = inboxReport(subject);
    if (!unconsumed.value) return undefined;
    const message = `The inbox ${name} lacks ${counted(unconsumed, 'message that was sent', 'messages that were sent')}.`;
    return {
      code: 'never-consumed',
      severity: 'warning',
      message,
      evidence: [],
      nextStep: 'Check that the consumer is running and not behind. Then resend what is still missing.',
    };
  }
  const { violations, severity, description, columns, rows } = checkReport(subject);
  if (!violations.value) return undefined;
  return {
    code: 'check-violated',
    severity,
    message: `The check ${name} has ${counted(violations, 'violation')}.`,
    evidence: rows
      .slice(0, rowsShown)
      .map((row) => row.map((text, index) => `${columns[index]}: ${text ?? 'null'}`).join(', ')),
    nextStep: description ?? 'Look at the rows that violate it.',
  };
}

export async function reconciliationFindings(
  context: Context,
  names: string[],
): Promise<(Finding & { source: string })[]> {
  const { inboxes, checks } = await readSubjects(
    context,
    names.flatMap((name) => context.sources.get(name) ?? []),
  );
  return [...inboxes, ...checks].flatMap((subject) => {
    const finding = findingOf(subject);
    const source = subject.source.name;
    return finding
      ? [
          {
            ...finding,
            subject: `${subject.kind} ${subject.name}`,
            source,
            link: { label: 'Open reconciliation', path: sourcePath(source, '/reconciliation') },
          },
        ]
      : [];
  });
}
