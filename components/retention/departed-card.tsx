import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import type { DepartedSource } from '@/contract/api/retention';
import { countOf } from '@/contract/wording';
import { HoldList } from './holds';

export function DepartedCard(departed: DepartedSource): ReactNode {
  const { source, holds, hasApprovedPolicy, archivedRows, openOperations, nextStep } = departed;
  const work = [
    holds.length > 0 &&
      `${countOf(holds.length, 'hold')}, still in force for any source that names its table.`,
    hasApprovedPolicy && 'An approved policy, which does not run.',
    archivedRows > 0 && `${countOf(archivedRows, 'archived row')}, which can neither be restored nor expire.`,
    openOperations > 0 && `${countOf(openOperations, 'open operation')}, which cannot go on.`,
  ].filter((sentence) => sentence !== false);
  return (
    <Card title={`${source} is no longer in the config`} flush>
      <div className="flex flex-col gap-3 px-4 py-3">
        <ul className="flex list-disc flex-col gap-1 pl-4 marker:text-line-strong">
          {work.map((sentence) => (
            <li key={sentence}>{sentence}</li>
          ))}
        </ul>
        <Notice tone="warn">{nextStep}</Notice>
      </div>
      {holds.length > 0 && <HoldList holds={holds} />}
    </Card>
  );
}
