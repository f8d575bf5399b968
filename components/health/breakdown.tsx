import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { FigureValue } from '@/components/ui/figure';
import { Time } from '@/components/ui/time';
import type { Figure } from '@/contract/figure';
import type { SourceHealth } from '@/contract/health';
import { Prose } from '@/components/ui/prose';

interface BarsProps {
  title: string;
  total: Figure;
  bars: { label: string; count: number }[];
}

function Bars({ title, total, bars }: BarsProps): ReactNode {
  const longest = Math.max(...bars.map(({ count }) => count));
  const readAt = total.at && (
    <span className="text-xs text-muted">
      read <Time value={total.at} />
    </span>
  );
  return (
    <Card title={title} actions={readAt}>
      {bars.length === 0 ? (
        <p className="text-muted">
          <Prose>{total.reason ?? 'The backlog is empty.'}</Prose>
        </p>
      ) : (
        <ul className="grid grid-cols-[fit-content(50%)_1fr_auto] gap-x-3 gap-y-1.5">
          {bars.map(({ label, count }, index) => (
            <li key={index} className="col-span-3 grid grid-cols-subgrid items-center">
              <span title={label} className="truncate">
                {label}
              </span>
              <svg aria-hidden className="h-2 w-full rounded-sm bg-sunken">
                <rect
                  width={`${count && Math.max((100 * count) / longest, 1)}%`}
                  height="100%"
                  className="fill-accent"
                />
              </svg>
              <span className="text-right">
                <FigureValue figure={{ ...total, value: count, openQuestions: undefined }} />
              </span>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

export function Breakdown({ health: { backlogByType, backlogByAge } }: { health: SourceHealth }): ReactNode {
  const types = backlogByType.items.map(({ type, count }) => ({ label: type ?? 'No type', count }));
  const rest = (backlogByType.total.value ?? 0) - types.reduce((sum, { count }) => sum + count, 0);
  if (rest > 0) types.push({ label: 'Other types', count: rest });
  return (
    <div className="grid gap-4 md:grid-cols-2">
      <Bars title="Backlog by type" total={backlogByType.total} bars={types} />
      <Bars title="Backlog by age" total={backlogByAge.total} bars={backlogByAge.items} />
    </div>
  );
}
