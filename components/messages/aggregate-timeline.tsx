import { clsx } from 'clsx';
import { Fragment, type ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { Message, Timeline } from '@/contract/message';
import { countOf } from '@/contract/wording';
import { Section } from './section';
import { StateBadge } from './state-badge';
import type { MessageLink } from './use-listing';

function noteOf({
  holds,
  heldBy,
  overtaken,
  corrects,
  correctedBy,
}: Timeline['items'][number]): string | undefined {
  if (correctedBy.length > 0) return `corrected by ${correctedBy.join(', ')}`;
  if (corrects !== null) return `corrects ${corrects}`;
  if (holds > 0) return `holds up ${countOf(holds, 'later message')}`;
  if (heldBy !== null) return `waits behind ${heldBy}`;
  return overtaken ? 'overtaken by a later one' : undefined;
}

function Gap({ rows }: { rows: number }): ReactNode {
  return rows > 0 && <li className="px-2 py-1 text-xs text-muted">{countOf(rows, 'more message')}</li>;
}

interface AggregateTimelineProps {
  name: string;
  message: Message;
  onOpen: (message: MessageLink) => void;
}

export function AggregateTimeline({ name, message, onOpen }: AggregateTimelineProps): ReactNode {
  const query = useApi(
    'getTimeline',
    { name, id: message.id, state: message.state ?? undefined },
    { refetchOnWindowFocus: false },
  );
  const waits = query.data?.items.some(({ holds }) => holds > 0);
  return (
    <Section
      title="Timeline of its aggregate"
      note={waits && 'A message holds up others only if the relay keeps their order.'}
    >
      <Loaded query={query}>
        {({ items, total }) => (
          <ol className="divide-y overflow-clip rounded-md border">
            {items.map((item, index) => (
              <Fragment key={item.position}>
                <Gap rows={item.position - (items[index - 1]?.position ?? 0) - 1} />
                <li
                  aria-current={item.id === message.id}
                  className={clsx(
                    'flex flex-wrap items-center gap-x-3 px-2 py-1',
                    item.id === message.id && 'bg-accent-soft',
                  )}
                >
                  <span className="w-20 shrink-0">
                    <StateBadge state={item.state} />
                  </span>
                  <button
                    type="button"
                    title={item.id}
                    onClick={() => onOpen(item)}
                    className="link min-h-6 max-w-32 min-w-6 truncate text-left font-mono text-xs"
                  >
                    {item.id}
                  </button>
                  <span className="max-w-40 truncate">{item.type}</span>
                  <span
                    className={clsx(
                      'truncate text-xs empty:hidden max-md:order-last max-md:basis-full md:max-w-48',
                      item.holds > 0 ? 'font-medium' : 'text-muted',
                    )}
                  >
                    {noteOf(item)}
                  </span>
                  <span className="ml-auto text-xs text-muted">
                    {item.createdAt && <Time value={item.createdAt} />}
                  </span>
                </li>
              </Fragment>
            ))}
            <Gap rows={total - (items.at(-1)?.position ?? 0)} />
          </ol>
        )}
      </Loaded>
    </Section>
  );
}
