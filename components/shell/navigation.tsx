import { clsx } from 'clsx';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useAttention } from '@/components/operations/use-attention';
import { Link } from '@/components/ui/link';
import { isWithin, screens } from './screens';

/** A column in the sidebar; on a phone, a bar along the bottom. */
export function Navigation({ signedIn }: { signedIn: boolean }): ReactNode {
  const pathname = usePathname();
  const waiting = useAttention(signedIn).data?.items.length ?? 0;
  return (
    <nav
      aria-label="Main"
      className="flex max-md:fixed max-md:inset-x-0 max-md:bottom-0 max-md:z-20 max-md:h-14 max-md:border-t max-md:bg-surface md:flex-col md:gap-0.5"
    >
      {screens.map(({ href, label, icon: Icon, isLeftOutOfBar }) => (
        <Link
          key={href}
          href={href}
          aria-current={isWithin(pathname, href) ? 'page' : undefined}
          className={clsx(
            'relative flex items-center font-medium -outline-offset-2 md:h-8 md:gap-2.5 md:rounded-md md:px-2',
            'max-md:flex-1 max-md:flex-col max-md:justify-center max-md:gap-1 max-md:text-[0.6875rem]/3',
            isLeftOutOfBar && 'max-md:hidden',
            isWithin(pathname, href) ? 'max-md:text-accent md:bg-sunken' : 'text-muted hover:text-ink',
          )}
        >
          <Icon aria-hidden className="size-4.5 md:size-4" />
          {label}
          {href === '/operations' && waiting > 0 && (
            <span className="min-w-4.5 rounded-full bg-accent-solid px-1 text-center text-[0.6875rem]/4.5 text-white tabular-nums max-md:absolute max-md:top-1 max-md:left-1/2 max-md:ml-2 md:ml-auto">
              {waiting}
              <span className="sr-only"> need attention</span>
            </span>
          )}
        </Link>
      ))}
    </nav>
  );
}
