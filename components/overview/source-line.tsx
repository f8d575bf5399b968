import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { levels } from '@/components/health/levels';
import { Badge, StateMark } from '@/components/ui/badge';
import { FigureValue } from '@/components/ui/figure';
import { Link } from '@/components/ui/link';
import { Prose } from '@/components/ui/prose';
import { type Health, sourcePath } from '@/contract/health';
import { memberNames } from '@/contract/member-names';
import { formatBytes, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';

function Cell({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex items-baseline gap-1.5">
      <dt className="text-xs text-muted">{label}</dt>
      <dd className="font-semibold">{children}</dd>
    </div>
  );
}

/** A source in one line, for when there are many. */
export function SourceLine({ health }: { health: Health }): ReactNode {
  const { name, verdict, backlog, wal, oldestAgeSeconds, dead, members } = health;
  const worst = members?.worst.map(({ member }) => member) ?? [];
  return (
    <li
      aria-label={name}
      className="relative flex items-center gap-x-2.5 px-4 py-1.5 hover:bg-canvas max-md:flex-wrap"
    >
      <StateMark {...levels[verdict.level]} />
      <div className="flex min-w-0 shrink-0 items-center gap-2 max-md:flex-1 md:w-56">
        <Link
          href={sourcePath(name)}
          title={verdict.message}
          className="truncate font-semibold after:absolute after:inset-0"
        >
          {name}
        </Link>
        {members && <Badge>{countOf(members.count, 'member')}</Badge>}
      </div>
      <p
        className={clsx(
          'min-w-0 grow truncate max-md:basis-full max-md:pl-6.5',
          verdict.level === 'healthy' && 'text-muted',
        )}
      >
        <Prose>{verdict.message}</Prose>
        {members && worst[0] && !verdict.message.includes(worst[0]) && (
          <span className="text-muted">
            {' '}
            Worst: {memberNames(worst, 3, members.count - members.levels.healthy)}.
          </span>
        )}
      </p>
      <dl className="grid w-96 shrink-0 grid-cols-3 gap-x-3 pl-3 max-xl:hidden">
        <Cell label={wal ? 'Slot lag' : 'Backlog'}>
          <FigureValue figure={wal?.lagBytes ?? backlog} format={wal ? formatBytes : undefined} />
        </Cell>
        <Cell label="Oldest">
          <FigureValue figure={oldestAgeSeconds} format={formatSeconds} />
        </Cell>
        <Cell label="Dead">
          <FigureValue figure={dead} />
        </Cell>
      </dl>
    </li>
  );
}
