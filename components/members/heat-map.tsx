import { clsx } from 'clsx';
import { type KeyboardEvent, memo, type ReactNode, useState } from 'react';
import { levels } from '@/components/health/levels';
import { Link } from '@/components/ui/link';
import { tones } from '@/components/ui/tone';
import { qualifiers } from '@/contract/figure';
import { type MemberHealth, sourcePath, type Verdict } from '@/contract/health';
import { formatCount, formatSeconds } from '@/contract/quantities';

export const measures = {
  backlog: { label: 'Backlog', format: formatCount },
  dueAgeSeconds: { label: 'Longest due', format: formatSeconds },
  dead: { label: 'Dead', format: formatCount },
};
export type Measure = keyof typeof measures;

/** Up to this many, each cell has room for its member's name. */
const mostNamed = 60;

export function describeMeasure(health: MemberHealth, measure: Measure): string {
  const { value, quality } = health[measure];
  return value === null ? 'unknown' : qualifiers[quality] + measures[measure].format(value);
}

interface CellProps {
  name: string;
  member: string;
  level: Verdict['level'];
  label: string;
  /** From 0 to 1, or null if unknown. Undefined where the cell shows the verdict. */
  heat?: number | null;
  isNamed: boolean;
  isTabStop: boolean;
}

const Cell = memo(function Cell({
  name,
  member,
  level,
  label,
  heat,
  isNamed,
  isTabStop,
}: CellProps): ReactNode {
  const { icon: Icon, text, tint } = tones[heat === undefined ? levels[level].tone : 'neutral'];
  const hasMark = heat === undefined ? level !== 'healthy' || isNamed : heat === null;
  return (
    <Link
      href={sourcePath(name)}
      aria-label={label}
      title={label}
      data-member={member}
      tabIndex={isTabStop ? 0 : -1}
      className={clsx(
        'relative flex items-center overflow-clip rounded-sm -outline-offset-2 hover:outline-2 hover:outline-ink',
        isNamed ? 'h-9 gap-1.5 px-2 text-xs font-medium' : 'h-6 justify-center',
        heat === undefined && level === 'critical' ? 'bg-bad-solid text-white' : [text, tint],
        heat === undefined && level === 'warning' && 'ring-1 ring-warn ring-inset',
      )}
    >
      {hasMark && <Icon aria-hidden className="size-3.5 shrink-0" />}
      {isNamed && <span className="truncate">{member}</span>}
      {!!heat && (
        <span
          className={clsx('absolute bottom-0 left-0 bg-accent', isNamed ? 'h-1.5' : 'w-full')}
          style={{ [isNamed ? 'width' : 'height']: `${Math.max(100 * heat, 10)}%` }}
        />
      )}
    </Link>
  );
});

/** The map is one stop for Tab, so that a thousand cells are not a thousand. */
function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const cells = [...event.currentTarget.querySelectorAll('a')];
  const at = cells.findIndex((cell) => cell === event.target);
  const columns = getComputedStyle(event.currentTarget).gridTemplateColumns.split(' ').length;
  const targets: Record<string, number> = {
    ArrowLeft: at - 1,
    ArrowRight: at + 1,
    ArrowUp: at - columns,
    ArrowDown: at + columns,
    Home: 0,
    End: cells.length - 1,
  };
  const target = targets[event.key];
  if (target === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  cells[target]?.focus();
}

const byName = new Intl.Collator('en', { numeric: true });

/** In the order of names, so that a cell stays where it is. Without a measure it shows the verdicts. */
export function HeatMap({ members, measure }: { members: MemberHealth[]; measure?: Measure }): ReactNode {
  const [focused, setFocused] = useState<string>();
  const inOrder = members.toSorted((a, b) => byName.compare(a.member, b.member));
  const tabStop = inOrder.find(({ member }) => member === focused) ?? inOrder[0];
  const isNamed = members.length <= mostNamed;
  const highest = measure ? Math.max(...members.map((health) => health[measure].value ?? 0)) : 0;

  function heatOf(health: MemberHealth): number | null | undefined {
    const value = measure && health[measure].value;
    // Logarithmic, so that one huge member does not flatten the others.
    return value && Math.log1p(value) / Math.log1p(highest);
  }

  return (
    <div className="flex min-w-0 flex-col gap-2">
      <div
        role="group"
        aria-label="Heat map of the members; the arrow keys move through it"
        onKeyDown={moveFocus}
        onFocus={({ target }) => setFocused(target.dataset.member)}
        className={clsx(
          'grid gap-0.5 overflow-y-auto max-md:max-h-80',
          isNamed
            ? 'grid-cols-[repeat(auto-fill,minmax(6rem,1fr))]'
            : 'grid-cols-[repeat(auto-fill,minmax(1.5rem,1fr))]',
        )}
      >
        {inOrder.map((health) => {
          const { name, member, verdict } = health;
          const shown = measure
            ? `${measures[measure].label.toLowerCase()} ${describeMeasure(health, measure)}`
            : verdict.level;
          return (
            <Cell
              key={name}
              name={name}
              member={member}
              level={verdict.level}
              label={`${member}: ${shown}`}
              heat={heatOf(health)}
              isNamed={isNamed}
              isTabStop={health === tabStop}
            />
          );
        })}
      </div>
      <p className="text-xs text-muted">
        {focused && !isNamed && tabStop?.member === focused && (
          <span className="font-medium text-ink">{focused}. </span>
        )}
        In the order of their names.{' '}
        {measure
          ? `A full bar is ${measures[measure].format(highest)}, on a logarithmic scale.`
          : !isNamed && 'A cell with no mark is healthy.'}
      </p>
    </div>
  );
}
