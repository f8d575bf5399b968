import { Archive as ArchiveIcon, Lock, Search } from 'lucide-react';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { downloadUrl } from '@/components/api/client';
import { useApi } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { OperationButton } from '@/components/operations/operation-button';
import { operationTitle } from '@/components/operations/wording';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { DownloadButton } from '@/components/ui/download';
import { Card } from '@/components/ui/card';
import { Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { Link } from '@/components/ui/link';
import { Pager } from '@/components/ui/pager';
import { Empty, Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { useScrollIntoView } from '@/components/ui/use-scroll-into-view';
import type { Archive } from '@/contract/api/retention';
import { withLocalTimes } from '@/contract/filter/local-times';
import { fieldsIn, problemIn } from '@/contract/filter/typed-filter';
import { formatBytes } from '@/contract/quantities';
import { ArchivedMessages } from './archived-messages';
import { FilteredArchive } from './filtered-archive';

/** Anything that is not a filter with a field is looked for as a text, as an id with a colon is. */
const isFilter = (text: string): boolean =>
  fieldsIn(text).length > 0 || (/[a-z]:[<>]/i.test(text) && problemIn(text) !== null);
const asSearch = (text: string): string => (isFilter(text) ? withLocalTimes(text) : text);

function Expiry({ expiresAt, held }: Archive): ReactNode {
  if (held) return <Badge icon={Lock}>Held</Badge>;
  if (!expiresAt) return 'never expires';
  return (
    <>
      due to expire <Time value={expiresAt} />
    </>
  );
}

function ArchiveItem(archive: Archive): ReactNode {
  const { operation, rows, bytes } = archive;
  const { id, source } = operation;
  return (
    <li className="flex flex-wrap items-center gap-2 px-4 py-2">
      <div className="grow basis-64">
        <Link href={`/operations/${id}`} className="font-medium hover:underline">
          {operationTitle(operation)}
        </Link>
        <p className="text-muted">
          <Time value={operation.startedAt ?? operation.createdAt} /> · {formatBytes(bytes)} ·{' '}
          <Expiry {...archive} />
        </p>
      </div>
      {!useRoleRefusal('operator', source) && (
        <DownloadButton size="sm" href={downloadUrl('downloadArchive', { id })}>
          NDJSON
        </DownloadButton>
      )}
      <OperationButton size="sm" source={source} kind="restore" select={{ operation: id }} count={rows} />
    </li>
  );
}

export function Archives({ source }: { source: string }): ReactNode {
  const [{ find, cursor }, setParameters] = useQueryStates(
    { find: parseAsString, cursor: parseAsString },
    { history: 'push' },
  );
  const archives = useApi(
    'listArchives',
    { name: source, limit: 10, cursor: cursor ?? undefined },
    { refetchInterval: 30_000 },
  );
  const card = useScrollIntoView(find !== null && archives.data !== undefined);
  const search = (
    <Form
      className="flex gap-2"
      onSubmit={(valueOf) => setParameters({ find: asSearch(valueOf('find').trim()) || null })}
    >
      <Input
        key={find}
        name="find"
        type="search"
        aria-label="Id or aggregate, any value, or a filter"
        placeholder="Id, value or filter"
        defaultValue={find ?? ''}
        className="w-52 md:w-80"
      />
      <Button type="submit" icon={Search}>
        Find
      </Button>
    </Form>
  );
  return (
    <div ref={card} className="min-w-0 scroll-mt-2">
      <Card title="Archives" actions={search} flush>
        {find && isFilter(find) ? (
          <FilteredArchive
            key={find}
            source={source}
            q={find}
            onClear={() => setParameters({ find: null })}
          />
        ) : find ? (
          <ArchivedMessages
            key={find}
            source={source}
            find={find}
            onClear={() => setParameters({ find: null })}
          />
        ) : (
          <Loaded query={archives}>
            {({ items, nextCursor }) => (
              <>
                {items.length === 0 ? (
                  <Empty icon={ArchiveIcon} title="No archives">
                    Purged and discarded rows are kept here, and can be restored.
                  </Empty>
                ) : (
                  <ul className="divide-y">
                    {items.map((archive) => (
                      <ArchiveItem key={archive.operation.id} {...archive} />
                    ))}
                  </ul>
                )}
                <Pager
                  cursor={cursor}
                  nextCursor={nextCursor}
                  onChange={(cursor) => setParameters({ cursor })}
                />
              </>
            )}
          </Loaded>
        )}
      </Card>
    </div>
  );
}
