import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import type { History } from '@/contract/health';
import type { ChartSpec } from './charts';
import { type Mark, plotOptions } from './plot-options';

interface PlotProps {
  spec: ChartSpec;
  history: History;
  marks: Mark[];
  onCursor(index: number | null): void;
}

export function Plot({ spec, history, marks, onCursor }: PlotProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const currentMarks = useEffectEvent(() => marks);
  const { linearUpTo = Infinity } = spec;
  const logarithmic = spec.lines.some(({ name }) =>
    history.series[name].some((value) => (value ?? 0) > linearUpTo),
  );

  useEffect(() => {
    const element = holder.current;
    if (!element) return undefined;
    const options = plotOptions({ spec, logarithmic, marks: () => currentMarks(), onCursor });
    const made = (plot.current = new uPlot({ ...options, width: element.clientWidth }, undefined, element));
    const sizes = new ResizeObserver(() =>
      made.setSize({ width: element.clientWidth, height: options.height }),
    );
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    const redraw = (): void => made.redraw();
    sizes.observe(element);
    scheme.addEventListener('change', redraw);
    return () => {
      scheme.removeEventListener('change', redraw);
      sizes.disconnect();
      made.destroy();
    };
  }, [spec, logarithmic, onCursor]);

  useEffect(() => {
    plot.current?.setData([history.times, ...spec.lines.map(({ name }) => history.series[name])]);
  }, [spec, logarithmic, onCursor, history, marks]);

  return <div ref={holder} className="h-37.5 overflow-hidden" />;
}
