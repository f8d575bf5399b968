import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { FigureValue, Stat, Stats } from '@/components/ui/figure';
import { Link } from '@/components/ui/link';
import { Time } from '@/components/ui/time';
import { minute } from '@/contract/duration';
import type { Figure } from '@/contract/figure';
import { type SourceHealth, sourcePath } from '@/contract/health';
import { formatBytes, formatCount, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { Prose } from '@/components/ui/prose';

type Format = (value: number) => string;

/** Figures that are known, each with the words that follow it: `12 retrying`. */
function Parts({ parts }: { parts: [Figure, string, Format?][] }): ReactNode {
  return parts
    .filter(([{ value }]) => value)
    .map(([figure, words, format], index) => (
      <span key={words}>
        {index > 0 && ' · '}
        <span className="whitespace-nowrap">
          <FigureValue figure={{ ...figure, openQuestions: undefined }} format={format} /> {words}
        </span>
      </span>
    ));
}

interface ReadingProps {
  label: string;
  figure: Figure;
  /** The time of the latest reading. A figure that is much older shows its own time. */
  sampledAt: string | null;
  format?: Format;
  href?: string;
  children?: ReactNode;
}

function Reading({ label, figure, sampledAt, format, href, children }: ReadingProps): ReactNode {
  const { value, quality, reason, at, openQuestions } = figure;
  const isOld = at && sampledAt && Date.parse(sampledAt) - Date.parse(at) > minute / 2;
  const shown = <FigureValue figure={figure} format={format} />;
  const note = (
    <>
      {value !== null && <span className="block">{children}</span>}
      {reason && quality !== 'estimate' && <Prose>{reason}</Prose>}
      {value !== null && openQuestions && (
        <span className="block">Rests on {countOf(openQuestions.length, 'open question')}</span>
      )}
      {isOld && (
        <span className="block">
          Read <Time value={at} />
        </span>
      )}
    </>
  );
  return (
    <Stat label={label} note={note}>
      {href && value ? (
        <Link href={href} className="link">
          {shown}
        </Link>
      ) : (
        shown
      )}
    </Stat>
  );
}

const perSecond: Format = (value) => `${formatCount(value)}/s`;

export function Figures({ health }: { health: SourceHealth }): ReactNode {
  const { name, sampledAt, backlog, wal, oldestAgeSeconds, dueAgeSeconds, dead, figures } = health;
  const rowsIn = (state: string): string => sourcePath(name, `/messages?state=${state}`);
  const dueLater = (oldestAgeSeconds.value ?? 0) - (dueAgeSeconds.value ?? 0) >= 1;
  return (
    <Card title="Figures">
      <Stats className="grid-cols-2 gap-y-5 md:grid-cols-4">
        {wal ? (
          <Reading label="Slot lag" figure={wal.lagBytes} format={formatBytes} sampledAt={sampledAt}>
            {wal.slots.map((slot) => `${slot.name} is ${slot.active ? 'active' : 'not active'}`).join(' · ')}
          </Reading>
        ) : (
          <Reading label="Backlog" figure={backlog} href={rowsIn('pending')} sampledAt={sampledAt}>
            <Parts
              parts={[
                [figures.inFlight, 'in flight'],
                [figures.retrying, 'retrying'],
                [figures.scheduled, 'more scheduled'],
              ]}
            />
          </Reading>
        )}
        <Reading label="Oldest age" figure={oldestAgeSeconds} format={formatSeconds} sampledAt={sampledAt}>
          {dueLater && (
            <>
              Longest due: <FigureValue figure={dueAgeSeconds} format={formatSeconds} />
            </>
          )}
        </Reading>
        <Reading label="Dead" figure={dead} href={rowsIn('dead')} sampledAt={sampledAt}>
          {!!dead.value && (
            <>
              Oldest: <FigureValue figure={figures.oldestDeadSeconds} format={formatSeconds} />
            </>
          )}
        </Reading>
        <Reading label="Table size" figure={figures.tableBytes} format={formatBytes} sampledAt={sampledAt} />
        <Reading label="Rows in" figure={figures.inPerSecond} format={perSecond} sampledAt={sampledAt} />
        <Reading label="Rows out" figure={figures.outPerSecond} format={perSecond} sampledAt={sampledAt} />
        <Reading label="Retries" figure={figures.retriesPerSecond} format={perSecond} sampledAt={sampledAt} />
        <Reading
          label="Publish latency, p50"
          figure={figures.latencyP50Seconds}
          format={formatSeconds}
          sampledAt={sampledAt}
        >
          <Parts
            parts={[
              [figures.latencyP95Seconds, 'p95', formatSeconds],
              [figures.latencyP99Seconds, 'p99', formatSeconds],
            ]}
          />
        </Reading>
      </Stats>
    </Card>
  );
}
