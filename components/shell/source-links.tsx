import { clsx } from 'clsx';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { levels } from '@/components/health/levels';
import { StateMark } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { sourcePath } from '@/contract/health';
import { isWithin } from './screens';

/** In alphabetical order, so that no link moves from under the pointer when a verdict changes. */
export function SourceLinks(): ReactNode {
  const pathname = usePathname();
  const { data, isError } = useApi('listSources', {}, { refetchInterval: 10_000 });
  if (!data?.items.length) return null;
  return (
    <nav aria-label="Sources" className="mt-2 flex min-h-0 flex-col gap-0.5 overflow-y-auto max-md:hidden">
      <p className="px-2 pb-1 text-xs text-muted">Sources</p>
      {data.items
        .toSorted((one, other) => one.name.localeCompare(other.name))
        .map(({ name, verdict }) => {
          const level = isError ? 'unknown' : verdict.level;
          const current = isWithin(pathname, sourcePath(name));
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
    </nav>
  );
}
