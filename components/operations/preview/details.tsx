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

/** A first statement that only locks and reads is folded, so that the change itself is what an approver sees. */
function Statement({ number, code }: { number: number; code: string }): ReactNode {
  const block = <CodeBlock label={`Statement ${number}`} code={code} className="max-h-64" />;
  if (number > 1 || !code.startsWith('select')) return block;
  return (
    <details>
      <summary className="mb-1 cursor-pointer text-muted">
        First it locks the rows that are still as they were, and reads them
      </summary>
      {block}
    </details>
  );
}

export function PreviewDetails({ preview }: { preview: Preview }): ReactNode {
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
      {sql.length > 0 && (
        <Card title="SQL" description="What each batch runs">
          <div className="flex flex-col gap-2">
            {sql.map((statement, index) => (
              <Statement key={index} number={index + 1} code={statement} />
            ))}
          </div>
        </Card>
      )}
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
