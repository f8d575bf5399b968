import type { ReactNode } from 'react';
import { StateMark } from '@/components/ui/badge';
import { CodeBlock } from '@/components/ui/copy';
import type { Tone } from '@/components/ui/tone';
import { type Check, checkLabels, type Severity } from '@/contract/api/doctor';

export const severityMarks: Record<Severity, { tone: Tone; label: string }> = {
  error: { tone: 'bad', label: 'Error' },
  warning: { tone: 'warn', label: 'Warning' },
  note: { tone: 'info', label: 'Note' },
  ok: { tone: 'good', label: 'Passed' },
};

/** A message sets the names of settings in backticks. */
function Message({ text }: { text: string }): ReactNode {
  return text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="rounded bg-sunken px-1 font-mono text-xs">
        {part}
      </code>
    ),
  );
}

export function CheckList({ checks }: { checks: Check[] }): ReactNode {
  return (
    <ul className="divide-y">
      {checks.map(({ code, severity, message, sql }, index) => (
        <li key={index} className="grid gap-x-4 gap-y-1 px-4 py-2.5 md:grid-cols-[11rem_minmax(0,1fr)]">
          <div className="flex items-center gap-2 self-start font-medium">
            <StateMark {...severityMarks[severity]} />
            {checkLabels[code]}
          </div>
          <div className="flex min-w-0 flex-col gap-2">
            <p className="wrap-anywhere">
              <Message text={message} />
            </p>
            {sql && <CodeBlock code={sql} label="SQL" />}
          </div>
        </li>
      ))}
    </ul>
  );
}
