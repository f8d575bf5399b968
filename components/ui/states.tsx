import { Inbox, type LucideIcon, SearchX } from 'lucide-react';
import { type ReactNode, use } from 'react';
import type { ApiQuery } from '@/components/api/hooks';
import { Button } from './button';
import { InSidePanel } from './dialog';
import { useErrorMessage } from './form';
import { Notice } from './notice';
import { Time } from './time';

export function Loading({ rows = 3 }: { rows?: number }): ReactNode {
  return (
    <div role="status" aria-label="Loading" className="flex flex-col gap-4 p-4 motion-safe:animate-pulse">
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="h-4 rounded bg-line/70 last:w-2/3" />
      ))}
    </div>
  );
}

interface EmptyProps {
  title: string;
  icon?: LucideIcon;
  action?: ReactNode;
  children?: ReactNode;
}

export function Empty({ title, icon: Icon = Inbox, action, children }: EmptyProps): ReactNode {
  return (
    <div className="flex flex-col items-center gap-1 px-4 py-10 text-center">
      <Icon aria-hidden className="mb-1 size-5 text-muted" />
      <p className="font-medium">{title}</p>
      {children && <div className="max-w-md text-muted">{children}</div>}
      {action && <div className="mt-2">{action}</div>}
    </div>
  );
}

/** There may be rows, but none passes the filter. `what` is a plural: "entries". */
export function NoMatch({ what, onClear }: { what: string; onClear: () => unknown }): ReactNode {
  const action = <Button onClick={() => onClear()}>Clear the filter</Button>;
  return <Empty icon={SearchX} title={`No ${what} match this filter`} action={action} />;
}

interface LoadedProps<Data> {
  query: ApiQuery<Data>;
  loading?: ReactNode;
  /** What is being loaded, for the error message. Set it if the card's title does not say. */
  what?: string;
  children: (data: Data) => ReactNode;
}

/** Tells loading, failed and stale apart: when a refresh fails, the last answer stays, with its age. */
export function Loaded<Data>({
  query,
  loading = <Loading />,
  what = 'This',
  children,
}: LoadedProps<Data>): ReactNode {
  const { data, error, dataUpdatedAt } = query;
  const message = useErrorMessage(error);
  if (data === undefined && !error) return loading;
  // The shell says once, for the whole screen, that the console cannot be reached. A side panel covers that notice.
  const hasNotice = error && (data === undefined || error.code !== 'unreachable' || use(InSidePanel));
  const retry = (
    <Button size="sm" busy={query.isFetching} onClick={() => void query.refetch()}>
      Try again
    </Button>
  );
  return (
    <>
      {hasNotice && (
        <div className="in-[section]:p-2">
          {data === undefined ? (
            <Notice
              tone={error?.status === 429 ? 'warn' : 'bad'}
              role="alert"
              title={`${what} could not be loaded`}
              action={retry}
            >
              {message}
            </Notice>
          ) : (
            <Notice tone="warn" role="status" action={retry}>
              Out of date: last updated <Time value={dataUpdatedAt} />. {message}
            </Notice>
          )}
        </div>
      )}
      {data !== undefined && children(data)}
    </>
  );
}
