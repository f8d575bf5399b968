'use client';

import type { ReactNode } from 'react';
import { AutoReplayRules } from '@/components/auto-replay/rule-card';
import { MembersCard } from '@/components/members/members-card';
import { LinkButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Notice } from '@/components/ui/notice';
import { Sentences } from '@/components/ui/sentences';
import { Loaded, Loading } from '@/components/ui/states';
import { type SourceHealth, sourcePath } from '@/contract/health';
import { stateLabels } from '@/contract/states';
import { OpenQuestions } from './open-questions';
import { Breakdown } from './breakdown';
import { Figures } from './figures';
import { Findings } from './findings';
import { HistoryCard } from './history-card';
import { refreshMs, useHealth } from './use-health';

function IndexAdvice({ health: { name, unindexed } }: { health: SourceHealth }): ReactNode {
  const states = new Intl.ListFormat('en-US', { type: 'disjunction' }).format(
    unindexed.map((state) => stateLabels[state]),
  );
  const action = (
    <LinkButton href={sourcePath(name, '/doctor')} size="sm">
      See which indexes would help
    </LinkButton>
  );
  return (
    <Notice tone="neutral" action={action}>
      No index finds the {states} rows. Counting them takes a scan, so the larger the table grows, the less
      often they are read.
    </Notice>
  );
}

export function SourceScreen({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useHealth(name)} loading={<Loading rows={6} />}>
      {(health) => (
        <>
          <Findings health={health} />
          <Figures health={health} />
          {!!health.members?.count && <MembersCard group={name} summary={health.members} />}
          <AutoReplayRules source={name} refreshMs={refreshMs} />
          {health.openQuestions.length > 0 && (
            <Card
              title="Open questions"
              description="Once one is answered, correct the mapping if needed and delete it from the config"
            >
              <OpenQuestions questions={health.openQuestions} />
            </Card>
          )}
          {health.assumptions.length > 0 && (
            <Card title="Assumptions" description="The figures depend on these">
              <Sentences sentences={health.assumptions} />
            </Card>
          )}
          <HistoryCard health={health} />
          {!health.wal && <Breakdown health={health} />}
          {health.unindexed.length > 0 && <IndexAdvice health={health} />}
        </>
      )}
    </Loaded>
  );
}
