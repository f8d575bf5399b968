import type { SeriesName } from '@/contract/health';

export type Unit = 'rows' | 'perSecond' | 'seconds' | 'bytes';
export type Colour = 'accent' | 'good' | 'warn' | 'muted';

export interface Line {
  name: SeriesName;
  label: string;
  colour: Colour;
  /** A dash pattern, so that lines differ by more than their colour. */
  dash?: number[];
}

export interface ChartSpec {
  title: string;
  unit: Unit;
  lines: Line[];
  /** Past this many seconds the axis is logarithmic: one row from 1970, or one replay, would flatten the rest. */
  linearUpTo?: number;
}

const [dashed, dotted] = [
  [5, 3],
  [1.5, 3],
];
const single = (title: string, unit: Unit, name: SeriesName): ChartSpec => ({
  title,
  unit,
  lines: [{ name, label: title, colour: 'accent' }],
});

export const charts = {
  backlog: single('Backlog', 'rows', 'backlog'),
  slotLag: single('Slot lag', 'bytes', 'slotLagBytes'),
  age: {
    title: 'Oldest age',
    linearUpTo: 86_400,
    unit: 'seconds',
    lines: [
      { name: 'oldestAgeSeconds', label: 'created', colour: 'accent' },
      { name: 'dueAgeSeconds', label: 'due', colour: 'warn', dash: dashed },
    ],
  },
  dead: single('Dead', 'rows', 'dead'),
  flow: {
    title: 'Rows a second',
    unit: 'perSecond',
    lines: [
      { name: 'inPerSecond', label: 'in', colour: 'accent' },
      { name: 'outPerSecond', label: 'out', colour: 'good', dash: dashed },
      { name: 'retriesPerSecond', label: 'retries', colour: 'warn', dash: dotted },
    ],
  },
  latency: {
    title: 'Latency',
    linearUpTo: 3600,
    unit: 'seconds',
    lines: [
      { name: 'latencyP50Seconds', label: 'p50', colour: 'accent' },
      { name: 'latencyP95Seconds', label: 'p95', colour: 'muted', dash: dashed },
      { name: 'latencyP99Seconds', label: 'p99', colour: 'warn', dash: dotted },
    ],
  },
  size: single('Table size', 'bytes', 'tableBytes'),
} satisfies Record<string, ChartSpec>;

export type ChartName = keyof typeof charts;
