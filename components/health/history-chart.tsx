'use client';

import { type ReactNode, useMemo, useState } from 'react';
import { formatExact, formatSeconds } from '@/components/ui/format';
import { Loaded, Loading } from '@/components/ui/states';
import { type History, type HistoryRange, peakSeries } from '@/contract/health';
import type { OperationSummary } from '@/contract/operation';
import { type ChartName, charts, type ChartSpec, type Colour, type Line } from './charts';
import { Plot } from './plot';
import { type Mark, units } from './plot-options';
import { useHistory } from './use-history';

const strokes: Record<Colour, string> = {
  accent: 'stroke-accent',
  good: 'stroke-good',
  warn: 'stroke-warn',
  muted: 'stroke-muted',
};

function Key({ line }: { line: Line }): ReactNode {
  return (
    <>
      <svg aria-hidden className="h-0.5 w-3.5">
        <path
          d="M0 1H14"
          strokeWidth={2}
          strokeDasharray={line.dash?.join(' ')}
          className={strokes[line.colour]}
        />
      </svg>
      <span className="text-muted">{line.label}</span>
    </>
  );
}

function marksOf(operations: OperationSummary[]): Mark[] {
  return operations.flatMap(({ startedAt, finishedAt }) =>
    startedAt
      ? [
          {
            from: Date.parse(startedAt) / 1000,
            to: finishedAt ? Date.parse(finishedAt) / 1000 : Number.MAX_SAFE_INTEGER,
          },
        ]
      : [],
  );
}

/** Its legend gives the values under the pointer, and otherwise the latest. */
export function Chart(props: {
  chart: ChartName;
  history: History;
  operations: OperationSummary[];
}): ReactNode {
  const { history, operations } = props;
  const spec: ChartSpec = charts[props.chart];
  const [cursor, setCursor] = useState<number | null>(null);
  const marks = useMemo(() => marksOf(operations), [operations]);
  const { format } = units[spec.unit];
  const known = spec.lines.flatMap(({ name }) => history.series[name].filter((value) => value !== null));
  // The figure above the chart is the latest reading, which can be far below the highest of its interval.
  const isPeak = spec.lines.every(({ name }) => peakSeries.some((peak) => peak === name));
  const time = cursor === null ? undefined : history.times[cursor];

  function shown({ name }: Line): string {
    const values = history.series[name];
    // The last interval may have no reading yet, so the one before it is the fallback.
    const value = cursor === null ? (values.at(-1) ?? values.at(-2)) : values[cursor];
    return typeof value === 'number' ? format(value) : '–';
  }

  return (
    <figure aria-label={`${spec.title} over time`} className="relative min-w-0">
      <figcaption className="flex h-6 items-center gap-x-3 overflow-hidden text-xs whitespace-nowrap max-md:h-auto max-md:min-h-6 max-md:flex-wrap">
        <span className="mr-auto text-sm font-medium">{spec.title}</span>
        {isPeak && known.length > 0 && (
          <span className="-mr-1 text-muted">
            {spec.lines.length === 1 && formatSeconds(history.stepSeconds)} peak
          </span>
        )}
        {spec.lines.map((line) => (
          <span key={line.name} className="flex items-center gap-1 tabular-nums">
            {spec.lines.length > 1 && <Key line={line} />}
            {shown(line)}
          </span>
        ))}
        {known.length > 0 && <span className="sr-only">Highest: {format(Math.max(...known))}</span>}
      </figcaption>
      {known.length === 0 ? (
        <p className="grid h-37.5 place-items-center rounded-md bg-canvas text-muted">
          No readings in this range
        </p>
      ) : (
        <Plot spec={spec} history={history} marks={marks} onCursor={setCursor} />
      )}
      {time !== undefined && (
        <p className="pointer-events-none absolute right-4 bottom-0 rounded border bg-surface px-1.5 text-xs/5 tabular-nums">
          {formatExact(time * 1000)}
        </p>
      )}
    </figure>
  );
}

/** One chart that fetches its own history. */
export function HistoryChart(props: { source: string; range: HistoryRange; chart: ChartName }): ReactNode {
  const { history, operations } = useHistory(props.source, props.range);
  return (
    <Loaded query={history} loading={<Loading rows={5} />}>
      {(data) => <Chart chart={props.chart} history={data} operations={operations} />}
    </Loaded>
  );
}
