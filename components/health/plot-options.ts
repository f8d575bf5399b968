import type uPlot from 'uplot';
import { formatBytes, formatCount, formatSeconds } from '@/contract/quantities';
import type { ChartSpec, Unit } from './charts';

/** An operation's run, in seconds since 1970. */
export interface Mark {
  from: number;
  to: number;
}

const plotHeight = 150;
const [minute, hour, day] = [60, 3600, 86_400];
const decades = (from: number, to: number): number[] =>
  Array.from({ length: to - from }, (_, index) =>
    [1, 2, 5].map((step) => Number(`${step}e${from + index}`)),
  ).flat();
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

/** For each unit: `steps` are the allowed distances between ticks, and `least` is the lowest that an axis may end at. */
export const units: Record<
  Unit,
  { format(value: number): string; tick?(value: number): string; steps: number[]; least: number }
> = {
  rows: { format: formatCount, tick: compact.format, steps: decades(0, 12), least: 2 },
  perSecond: { format: formatCount, tick: compact.format, steps: decades(-2, 12), least: 1 },
  bytes: { format: formatBytes, steps: Array.from({ length: 50 }, (_, power) => 2 ** power), least: 1024 },
  seconds: {
    format: formatSeconds,
    steps: [
      ...decades(-3, 1),
      10,
      30,
      ...[1, 2, 5, 10, 30].map((n) => n * minute),
      ...[1, 2, 6, 12].map((n) => n * hour),
      ...decades(0, 5).map((n) => n * day),
    ],
    least: 0.1,
  },
};

const logarithmicTicks = [0, minute, hour, 7 * day, 3650 * day];

const clock = new Intl.DateTimeFormat('en-US', { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const date = new Intl.DateTimeFormat('en-US', { month: 'short', day: 'numeric' });

// Looked up at each drawing, so that a redraw follows the colour scheme.
const colour = (name: string) => (): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--color-${name}`);

/** The points that have a gap on both sides. They are drawn as dots, because no line reaches them. */
function lonePoints(plot: uPlot, index: number): number[] {
  const values = Array.from(plot.data[index] ?? [], (value) => value ?? null);
  const isGap = (at: number): boolean => (values[at] ?? null) === null;
  return [...values.keys()].filter((at) => !isGap(at) && isGap(at - 1) && isGap(at + 1));
}

function drawMarks(plot: uPlot, marks: Mark[]): void {
  const { ctx, bbox } = plot;
  const xOf = (time: number): number =>
    Math.min(Math.max(plot.valToPos(time, 'x', true), bbox.left), bbox.left + bbox.width);
  ctx.save();
  ctx.fillStyle = colour('info')();
  for (const { from, to } of marks) {
    ctx.globalAlpha = 0.12;
    ctx.fillRect(xOf(from), bbox.top, xOf(to) - xOf(from), bbox.height);
    ctx.globalAlpha = 0.7;
    ctx.fillRect(xOf(from) - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
    ctx.fillRect(
      xOf(from) - 3 * devicePixelRatio,
      bbox.top - 4 * devicePixelRatio,
      6 * devicePixelRatio,
      6 * devicePixelRatio,
    );
  }
  ctx.restore();
}

interface PlotSettings {
  spec: ChartSpec;
  logarithmic: boolean;
  marks(): Mark[];
  onCursor(index: number | null): void;
}

export function plotOptions({
  spec,
  logarithmic,
  marks,
  onCursor,
}: PlotSettings): Omit<uPlot.Options, 'width'> {
  const { format, tick = format, steps, least } = units[spec.unit];
  const axis = { stroke: colour('muted'), font: '11px "Inter Variable", sans-serif', ticks: { show: false } };
  return {
    height: plotHeight,
    padding: [8, 16, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, sync: { key: 'history' } },
    scales: {
      y: {
        distr: logarithmic ? 4 : 1,
        range: (_, __, highest) => [0, Math.max((highest ?? 0) * 1.1, least)],
      },
    },
    axes: [
      {
        ...axis,
        size: 28,
        gap: 9,
        space: 64,
        grid: { show: false },
        values: (_, ticks, __, ___, step) =>
          ticks.map((time) => (step >= day ? date : clock).format(time * 1000)),
      },
      {
        ...axis,
        size: 56,
        space: 30,
        incrs: steps,
        grid: { stroke: colour('line'), width: 1 },
        filter: (_, ticks) => ticks,
        values: (_, ticks) => ticks.map((value) => tick(value)),
        ...(logarithmic && { splits: (_, __, ___, top) => logarithmicTicks.filter((value) => value <= top) }),
      },
    ],
    series: [
      {},
      ...spec.lines.map((line) => ({
        stroke: colour(line.colour),
        width: 1.5,
        dash: line.dash?.map((length) => length * devicePixelRatio),
        points: { show: false, size: 4, fill: colour(line.colour), filter: lonePoints },
      })),
    ],
    hooks: {
      draw: [(plot) => drawMarks(plot, marks())],
      setCursor: [(plot) => onCursor(plot.cursor.idx ?? null)],
    },
  };
}
