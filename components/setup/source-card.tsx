import type { ReactNode } from 'react';
import { OpenQuestions } from '@/components/health/open-questions';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { capitalize } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { Sentences } from '@/components/ui/sentences';
import type { SetupSource } from '@/contract/api/setup';
import { sourcePath } from '@/contract/health';
import { stateLabels } from '@/contract/states';

const origins: Record<SetupSource['origin'], string> = {
  preset: "mapped by its library's preset",
  relayQuery: "mapped from the relay's query",
  table: 'guessed from the table alone',
};

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <h3 className="font-medium">{title}</h3>
      {children}
    </div>
  );
}

export function SourceCard({ source }: { source: SetupSource }): ReactNode {
  const { name, table, origin, states, assumptions, openQuestions, relayQueryOptions } = source;
  return (
    <Card
      title={
        <Link href={sourcePath(name)} className="link">
          {name}
        </Link>
      }
      description={
        <span className="wrap-anywhere">
          <span className="font-mono text-xs">{table}</span>, {origins[origin]}
        </span>
      }
    >
      <div className="flex flex-col gap-4">
        {openQuestions.length > 0 && (
          <Part title="Questions for the application's team">
            <OpenQuestions questions={openQuestions} />
          </Part>
        )}
        {states.length > 0 && (
          <Part title="States">
            <Facts>
              {states.map(({ state, rows }) => (
                <Fact key={state} label={capitalize(stateLabels[state])}>
                  <code className="font-mono text-xs">{rows}</code>
                </Fact>
              ))}
            </Facts>
          </Part>
        )}
        {assumptions.length > 0 && (
          <Part title="What was assumed">
            <Sentences sentences={assumptions} />
          </Part>
        )}
        {origin === 'table' && (
          <Part title="To replace the guesses">
            <p>
              Start the console again with <code className="font-mono text-xs">--relay-query</code> and the
              statement with which the relay picks its rows.
              {relayQueryOptions.length > 0 && ' The server has seen what looks like it:'}
            </p>
            {relayQueryOptions.map((option) => (
              <CodeBlock key={option} code={option} label="option" />
            ))}
          </Part>
        )}
        {origin === 'preset' && assumptions.length === 0 && (
          <p className="text-muted">Nothing was guessed.</p>
        )}
      </div>
    </Card>
  );
}
