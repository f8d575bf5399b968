'use client';

import type { ReactNode } from 'react';
import { useIsFullAdmin, useSession } from '@/components/api/session';
import { LinkButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/copy';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { Prose } from '@/components/ui/prose';
import { Empty, Loaded } from '@/components/ui/states';
import type { Setup } from '@/contract/api/setup';
import { SourceCard } from './source-card';
import { useSetup } from './use-setup';

const configSteps = [
  'Save this as `outbox-console.yaml`, and correct what the answers contradict.',
  'To allow repairs, uncomment the settings at the end of a source.',
  'Check it with `outbox-console doctor`.',
  'Stop the console, and start it with `outbox-console serve` and no URL. People and history stay.',
];

function Steps({ setup: { sources, leftOut, config, grants } }: { setup: Setup }): ReactNode {
  return (
    <>
      {leftOut.map((sentence) => (
        <Notice key={sentence} tone="warn">
          {sentence}
        </Notice>
      ))}
      {sources.map((source) => (
        <SourceCard key={source.name} source={source} />
      ))}
      <Card title="Config">
        <ol className="mb-3 flex list-decimal flex-col gap-1 pl-5">
          {configSteps.map((step) => (
            <li key={step}>
              <Prose>{step}</Prose>
            </li>
          ))}
        </ol>
        <CodeBlock code={config} label="config" />
      </Card>
      <Card
        title="Grants"
        description={
          grants.length > 0 && "For repairs. The console runs none of this SQL: it is for the tables' owner."
        }
      >
        {grants.length > 0 ? (
          <CodeBlock code={grants.join('\n')} label="grants" />
        ) : (
          <p>The database role has every grant that the proposed repairs need.</p>
        )}
      </Card>
    </>
  );
}

export function SetupScreen(): ReactNode {
  const [query, isAdmin, session] = [useSetup(), useIsFullAdmin(), useSession()];
  const overview = <LinkButton href="/">See all sources</LinkButton>;
  return (
    <Page title="Setup" parent={{ href: '/', label: 'Overview' }}>
      {session.data && !isAdmin ? (
        <Empty title="Only an admin of all sources can see the setup" action={overview} />
      ) : (
        <Loaded query={query}>
          {({ setup }) =>
            setup ? (
              <Steps setup={setup} />
            ) : (
              <Empty title="This console runs from a config" action={overview}>
                Each source shows its assumptions and open questions on its own page.
              </Empty>
            )
          }
        </Loaded>
      )}
    </Page>
  );
}
