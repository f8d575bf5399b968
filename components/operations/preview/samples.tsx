import { type ReactNode, useState } from 'react';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Id } from '@/components/ui/copy';
import { StoredText } from '@/components/ui/stored-text';
import type { Sample } from '@/contract/operation';

import { Diffs } from './diffs';

const shownAtFirst = 2;

function Change({ before, after }: Omit<Sample['changes'][number], 'column'>): ReactNode {
  // Texts that look alike may differ in a part that is masked or cut off.
  if (before === null && after === null) return <span className="px-1 text-muted">stays NULL</span>;
  return (
    <>
      {before !== undefined && (
        <del className="inline-block rounded-sm bg-bad-soft px-1 no-underline">
          <StoredText value={before} />
        </del>
      )}
      {before !== undefined && after !== undefined && ' → '}
      {after !== undefined && (
        <ins className="inline-block rounded-sm bg-good-soft px-1 no-underline">
          <StoredText value={after} />
        </ins>
      )}
    </>
  );
}

function Changes({ changes }: { changes: Sample['changes'] }): ReactNode {
  if (changes.length === 0) return null;
  return (
    <dl className="mt-1.5 grid grid-cols-[fit-content(40%)_minmax(0,1fr)] gap-x-4 gap-y-0.5 font-mono text-xs/5">
      {changes.map(({ column, before, after }) => (
        <div key={column} className="contents">
          <dt className="wrap-break-word text-muted">{column}</dt>
          <dd className="wrap-anywhere">
            <Change before={before} after={after} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Samples({ samples }: { samples: Sample[] }): ReactNode {
  const [showAll, setShowAll] = useState(false);
  const toggle = samples.length > shownAtFirst && (
    <Button size="sm" variant="ghost" aria-expanded={showAll} onClick={() => setShowAll(!showAll)}>
      {showAll ? 'Show fewer' : `Show all ${samples.length}`}
    </Button>
  );
  return (
    <Card title="Sample rows" description="Before and after" actions={toggle} flush>
      <ul className="divide-y">
        {samples.slice(0, showAll ? undefined : shownAtFirst).map(({ id, type, effect, changes, diffs }) => (
          <li key={id} className="px-4 py-2.5">
            <p className="flex flex-wrap items-center gap-x-3">
              <Id value={id} />
              <span className="mr-auto font-medium wrap-anywhere">{type}</span>
              <span className="text-muted">{effect}</span>
            </p>
            {diffs && <Diffs diffs={diffs} />}
            <Changes changes={changes} />
          </li>
        ))}
      </ul>
    </Card>
  );
}
