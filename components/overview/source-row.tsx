import { clsx } from 'clsx';
import type { ReactNode } from 'react';
import { levels } from '@/components/health/levels';
import { MemberLinks } from '@/components/members/member-links';
import { Badge, StateMark } from '@/components/ui/badge';
import { FigureValue } from '@/components/ui/figure';
import { Link } from '@/components/ui/link';
import { Prose } from '@/components/ui/prose';
import { Time } from '@/components/ui/time';
import { type Health, sourcePath } from '@/contract/health';
import { formatBytes, formatSeconds } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { Sparkline } from './sparkline';

function Cell(props: { label: string; trend: (number | null)[]; children: ReactNode }): ReactNode {
  return (
    <div className="min-w-0">
      <dt className="text-xs text-muted">{props.label}</dt>
      <dd className="flex items-center justify-between gap-x-2 text-base font-semibold max-xl:flex-col max-xl:items-start">
        {props.children}
        <Sparkline values={props.trend} />
      </dd>
    </div>
  );
}

export function SourceRow({ health }: { health: Health }): ReactNode {
  const {
    name,
    verdict,
    findings,
    backlog,
    wal,
    oldestAgeSeconds,
    dead,
    sparklines,
    sampledAt,
    stale,
    members,
  } = health;
  const others = findings.filter(({ message }) => message !== verdict.message).length;
  const level = levels[verdict.level];
  return (
    <li
      aria-label={name}
      className="relative flex gap-x-8 gap-y-2 px-4 py-3 hover:bg-canvas max-lg:flex-col lg:items-center"
    >
      <div className="flex min-w-0 grow gap-2.5">
        <span className="mt-0.75">
          <StateMark {...level} />
        </span>
        <div className="min-w-0 wrap-anywhere">
          {/* The link's ::after covers the row, so that a click anywhere on it opens the source. */}
          <Link href={sourcePath(name)} className="text-base font-semibold after:absolute after:inset-0">
            {name}
          </Link>{' '}
          {members && <Badge>{countOf(members.count, 'member')}</Badge>}
          <p className={clsx(verdict.level === 'healthy' && 'text-muted')}>
            <Prose>{verdict.message}</Prose>{' '}
            {others > 0 && !stale && (
              <span className="whitespace-nowrap text-muted">+{countOf(others, 'finding')}</span>
            )}
            {stale && sampledAt && (
              <span className="relative text-muted">
                Last read <Time value={sampledAt} />.
              </span>
            )}
          </p>
          {members && members.worst.length > 0 && (
            <MemberLinks
              group={name}
              members={members.worst}
              total={members.count - members.levels.healthy}
            />
          )}
        </div>
      </div>
      <dl className="grid shrink-0 grid-cols-3 gap-x-4 max-lg:pl-6.5 lg:w-84 xl:w-156 xl:gap-x-12">
        <Cell label={wal ? 'Slot lag' : 'Backlog'} trend={sparklines.backlog}>
          <FigureValue figure={wal?.lagBytes ?? backlog} format={wal ? formatBytes : undefined} />
        </Cell>
        <Cell label="Oldest" trend={sparklines.oldestAgeSeconds}>
          <FigureValue figure={oldestAgeSeconds} format={formatSeconds} />
        </Cell>
        <Cell label="Dead" trend={sparklines.dead}>
          {dead.value ? (
            <Link href={sourcePath(name, '/messages?state=dead')} className="link relative">
              <FigureValue figure={dead} />
              <span className="sr-only"> dead rows in {name}</span>
            </Link>
          ) : (
            <FigureValue figure={dead} />
          )}
        </Cell>
      </dl>
    </li>
  );
}
