import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadUrl } from '@/components/api/client';
import { archivedPath } from '@/components/find/wording';
import { LinkButton } from '@/components/ui/button';
import { Id } from '@/components/ui/copy';
import { SidePanel } from '@/components/ui/dialog';
import { Fact, Facts } from '@/components/ui/facts';
import { Empty, Loaded, Loading } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { MessageView } from '@/contract/api/messages';
import type { Message } from '@/contract/message';
import { formatBytes } from '@/contract/quantities';
import { AggregateTimeline } from './aggregate-timeline';
import { MessageOperations } from './message-operations';
import { RepairButtons } from './repair-buttons';
import { Reveal } from './reveal';
import { Section } from './section';
import { StateBadge } from './state-badge';
import { useFollowedMessage } from './use-followed-message';
import type { Listing } from './use-listing';
import { ValueSection } from './value-section';

function MessageFacts({ message }: { message: Message }): ReactNode {
  const id = (value: string | null): ReactNode => value && <Id value={value} />;
  const time = (value: string | null): ReactNode => value && <Time value={value} exact />;
  const facts = {
    Id: id(message.id),
    Type: message.type,
    'Aggregate type': message.aggregateType,
    Aggregate: id(message.aggregate),
    'Message id': id(message.messageId),
    'Correlation id': id(message.correlationId),
    Sequence: message.sequence === message.id ? null : message.sequence,
    'Schema version': message.schemaVersion,
    Attempts: message.attempts,
    Created: time(message.createdAt),
    Due: time(message.dueAt),
    'Leased until': time(message.leaseUntil),
    Finished: time(message.finishedAt),
    Trace: message.traceUrl && (
      <a
        href={message.traceUrl}
        target="_blank"
        rel="noreferrer"
        className="link inline-flex items-center gap-1"
      >
        Open its trace <ExternalLink aria-hidden className="size-3" />
      </a>
    ),
  };
  return (
    <Facts>
      {Object.entries(facts).map(
        ([label, value]) =>
          value !== null && (
            <Fact key={label} label={label}>
              {value}
            </Fact>
          ),
      )}
    </Facts>
  );
}

function Columns({ columns }: Pick<Message, 'columns'>): ReactNode {
  return (
    <Section title="Columns">
      <div className="font-mono text-xs/5">
        <Facts>
          {columns.map(({ name, type, value }) => (
            <Fact key={name} label={<span title={type}>{name}</span>}>
              {value ? (
                <span className="whitespace-pre-wrap">{value.text}</span>
              ) : (
                <i className="text-muted">NULL</i>
              )}
              {value?.cut && <span className="text-muted"> … cut, of {formatBytes(value.bytes)}</span>}
            </Fact>
          ))}
        </Facts>
      </div>
    </Section>
  );
}

function Contents({ name, message, view }: { name: string; message: Message; view: MessageView }): ReactNode {
  const { id, state, error, headers, payload, payloadForm } = message;
  return (
    <>
      <MessageFacts message={message} />
      {error && <ValueSection title="Error" value={error} mayBeProse />}
      {payloadForm && payload !== null ? (
        <ValueSection
          title="Payload"
          value={{ ...payloadForm, text: payload }}
          downloadHref={downloadUrl('downloadPayload', { name, id, state: state ?? undefined })}
        />
      ) : (
        <Section title="Payload">
          <p className="text-muted">
            {view.fields.includes('payload')
              ? 'None: the column is NULL.'
              : 'This source does not map a payload.'}
          </p>
        </Section>
      )}
      {headers && <ValueSection title="Headers" value={headers} />}
    </>
  );
}

interface MessagePanelProps {
  address: NonNullable<Listing['opened']>;
  view: MessageView;
  onOpen: Listing['open'];
}

export function MessagePanel({ address, view, onOpen }: MessagePanelProps): ReactNode {
  const { name, id } = address;
  const { query, isGone: gone } = useFollowedMessage(address);
  const message = gone ? undefined : query.data;
  const title = (
    <span className="flex items-center gap-2">
      <span className="shrink-0">Message</span>
      <span className="max-w-48 truncate font-mono text-sm">{id}</span>
      {message && <StateBadge state={message.state} />}
    </span>
  );
  const actions = message?.state && (
    <RepairButtons name={name} select={{ state: message.state, ids: [message.id] }} />
  );
  return (
    <SidePanel title={title} actions={actions} onClose={() => onOpen(null)}>
      {gone ? (
        <Empty
          title="Not in the table"
          action={<LinkButton href={archivedPath(name, id)}>Look in the archive</LinkButton>}
        >
          There is no message with this id. It may have been delivered and deleted, or purged.
        </Empty>
      ) : (
        <Loaded query={query} loading={<Loading rows={8} />}>
          {(loaded) => (
            <Reveal key={`${address.state} ${id}`} name={name} message={loaded} revealRole={view.revealRole}>
              {(shown) => (
                <>
                  <Contents name={name} message={shown} view={view} />
                  {loaded.aggregate !== null && (
                    <AggregateTimeline name={name} message={loaded} onOpen={onOpen} />
                  )}
                  <MessageOperations name={name} id={id} />
                  <Columns columns={shown.columns} />
                </>
              )}
            </Reveal>
          )}
        </Loaded>
      )}
      {gone && <MessageOperations name={name} id={id} />}
    </SidePanel>
  );
}
