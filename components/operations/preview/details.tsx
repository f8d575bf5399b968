import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { CauseTemplate } from '@/components/ui/cause-template';
import { CodeBlock } from '@/components/ui/copy';
import { Meter } from '@/components/ui/meter';
import { Prose } from '@/components/ui/prose';
import type { Preview, Tally } from '@/contract/operation';
import { formatCount } from '@/contract/quantities';
import { Samples } from './samples';

function Breakdown({ title, tally, wide }: { title: string; tally: Tally; wide?: boolean }): ReactNode {
  if (tally.length === 0) return null;
  const total = tally.reduce((sum, { count }) => sum + count, 0);
  return (
    <div className={clsx('min-w-0', wide && 'col-span-full')}>
      <h3 className="mb-1.5 text-xs text-muted">{title}</h3>
      <ul aria-label={title} className="flex flex-col gap-2">
        {tally.map(({ label, count }) => (
          <li key={label}>
            <p className="mb-0.5 flex justify-between gap-4">
              <span
                title={label}
                className={clsx('line-clamp-3 wrap-anywhere', wide && 'font-mono text-xs/5')}
              >
                {wide ? <CauseTemplate template={label} /> : label}
              </span>
              <span className="tabular-nums">{formatCount(count)}</span>
            </p>
            <Meter thin total={total} parts={[{ count, tone: 'neutral' }]} />
          </li>
        ))}
      </ul>
    </div>
  );
}

/** The change comes first. The statements in full are mostly guards and bookkeeping, so they are folded. */
function Statements({
  preview: { change, sql },
  isGroup,
}: {
  preview: Preview;
  isGroup: boolean;
}): ReactNode {
  return (
    <Card
      title="SQL"
      description={`What is done to each selected row${isGroup ? ', as in the first member' : ''}`}
    >
      <div className="flex flex-col gap-2">
        {change && <CodeBlock label="The change" code={change} />}
        <details open={!change}>
          <summary className="cursor-pointer text-muted">The statements of a batch, in full</summary>
          {sql.map((code, index) => (
            <div key={index} className="mt-2">
              <CodeBlock label={`Statement ${index + 1}`} code={code} className="max-h-64" />
            </div>
          ))}
        </details>
      </div>
    </Card>
  );
}

export function PreviewDetails({ preview, isGroup }: { preview: Preview; isGroup: boolean }): ReactNode {
  const { byType, byCause, byAge, samples, sql, advice, quality } = preview;
  return (
    <div className="flex flex-col gap-4">
      {byType.length + byCause.length + byAge.length > 0 && (
        <Card title="Breakdown" description={quality !== 'exact' && 'Estimated'}>
          <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2">
            <Breakdown title="By type" tally={byType} />
            <Breakdown title="By age" tally={byAge} />
            <Breakdown title="By cause" tally={byCause} wide />
          </div>
        </Card>
      )}
      {samples.length > 0 && <Samples samples={samples} />}
      {sql.length > 0 && <Statements preview={preview} isGroup={isGroup} />}
      {advice.length > 0 && (
        <Card title="For the table’s owner" description="The console never runs these">
          <div className="flex flex-col gap-4">
            {advice.map(({ title, text, sql }) => (
              <div key={title} className="flex flex-col gap-1">
                <h3 className="font-medium">{title}</h3>
                <p className="wrap-anywhere text-muted">
                  <Prose>{text}</Prose>
                </p>
                {sql && <CodeBlock label={`SQL: ${title}`} code={sql} />}
              </div>
            ))}
          </div>
        </Card>
      )}
    </div>
  );
}
