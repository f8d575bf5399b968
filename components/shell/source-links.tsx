import { clsx } from 'clsx';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { isTrouble, levels } from '@/components/health/levels';
import { StateMark } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { type Health, sourcePath } from '@/contract/health';
import { formatCount } from '@/contract/quantities';
import { isWithin } from './screens';

const mostListed = 12;

/** Of many sources, the worst that are in trouble and the one that is open. In alphabetical order, so that no link moves from under the pointer when a verdict changes. */
export function SourceLinks(): ReactNode {
  const pathname = usePathname();
  const { data, isError } = useApi('listSources', {}, { refetchInterval: 10_000 });
  if (!data?.items.length) return null;
  const isCurrent = ({ name, members }: Health): boolean =>
    isWithin(pathname, sourcePath(name)) || (!!members && pathname.startsWith(`${sourcePath(name)}.`));
  const { length } = data.items;
  const listed = data.items.filter(
    (health, rank) =>
      length <= mostListed || isCurrent(health) || (rank < mostListed && isTrouble(health.verdict.level)),
  );
  const unlistedTrouble = data.items.filter(
    (health) => isTrouble(health.verdict.level) && !listed.includes(health),
  ).length;
  return (
    <nav aria-label="Sources" className="mt-2 flex min-h-0 flex-col gap-0.5 overflow-y-auto max-md:hidden">
      <p className="px-2 pb-1 text-xs text-muted">Sources</p>
      {listed
        .toSorted((one, other) => one.name.localeCompare(other.name, 'en', { numeric: true }))
        .map((health) => {
          const { name, verdict } = health;
          const level = isError ? 'unknown' : verdict.level;
          const current = isCurrent(health);
          return (
            <Link
              key={name}
              href={sourcePath(name)}
              aria-current={current || undefined}
              className={clsx(
                'flex h-7 shrink-0 items-center gap-2.5 rounded-md px-2 -outline-offset-2',
                current ? 'bg-sunken font-medium' : 'text-muted hover:text-ink',
              )}
            >
              <span className="order-last truncate">{name}</span>
              <StateMark {...levels[level]} />
            </Link>
          );
        })}
      {listed.length < length && (
        <Link
          href="/"
          className="shrink-0 rounded-md px-2 py-1.5 text-xs text-muted -outline-offset-2 hover:text-ink"
        >
          {formatCount(length - listed.length)} {listed.length > 0 ? 'more' : 'sources'},{' '}
          {isError ? 'not read lately' : `${unlistedTrouble || 'none'} in trouble`}
        </Link>
      )}
    </nav>
  );
}
