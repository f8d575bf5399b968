import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { FigureValue, Stat, Stats } from '@/components/ui/figure';
import { Notice } from '@/components/ui/notice';
import { Time } from '@/components/ui/time';
import type { InboxReport, Percentiles } from '@/contract/api/reconciliation';
import { unknownFigure } from '@/contract/figure';
import { formatSeconds } from '@/contract/quantities';
import { UnconsumedMessages } from './unconsumed-messages';

function Latency({ label, seconds }: { label: string; seconds: Percentiles | null }): ReactNode {
  return (
    <Stat
      label={`${label}, median`}
      note={seconds && `p95 ${formatSeconds(seconds.p95)} · p99 ${formatSeconds(seconds.p99)}`}
    >
      {seconds ? (
        formatSeconds(seconds.p50)
      ) : (
        <FigureValue figure={unknownFigure('No compared message has both times.')} />
      )}
    </Stat>
  );
}

export function InboxCard({ source, inbox }: { source: string; inbox: InboxReport }): ReactNode {
  const { name, table, problem, unconsumed, from, through } = inbox;
  const span = through && (
    <>
      Sent{' '}
      {from ? (
        <>
          between <Time value={from} /> and
        </>
      ) : (
        'until'
      )}{' '}
      <Time value={through} />
    </>
  );
  return (
    <Card title={`Inbox: ${name}`} description={<code>{table}</code>} flush>
      <div className="flex flex-col gap-3 px-4 py-3">
        {problem && <Notice tone="bad">{problem}</Notice>}
        <Stats>
          <Stat
            label="Sent, never consumed"
            note={
              <>
                {span}
                {unconsumed.quality === 'atLeast' &&
                  (problem ? '. Not all could be compared' : '. Still comparing')}
              </>
            }
          >
            <FigureValue figure={unconsumed} />
          </Stat>
          <Latency label="Write to publish" seconds={inbox.writeToPublish} />
          <Latency label="Publish to consume" seconds={inbox.publishToConsume} />
        </Stats>
      </div>
      {unconsumed.value ? <UnconsumedMessages source={source} inbox={name} /> : null}
    </Card>
  );
}
