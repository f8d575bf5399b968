import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { StatusBadge } from '@/components/operations/status-badge';
import { operationTitle } from '@/components/operations/wording';
import { Link } from '@/components/ui/link';
import { Loaded, Loading } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import { Section } from './section';

export function MessageOperations({ name, id }: { name: string; id: string }): ReactNode {
  const query = useApi('listOperations', { source: name, message: id, limit: 1000 });
  return (
    <Section title="Operations">
      <Loaded query={query} loading={<Loading rows={1} />}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="text-muted">No operation has selected this message.</p>
          ) : (
            <ul className="divide-y rounded-md border">
              {items.map((operation) => (
                <li key={operation.id} className="flex flex-wrap items-center gap-x-3 gap-y-1 px-2 py-1.5">
                  <Link href={`/operations/${operation.id}`} className="link">
                    {operationTitle(operation)}
                  </Link>
                  <StatusBadge operation={operation} />
                  <span className="ml-auto text-xs text-muted">
                    {operation.requestedBy}, <Time value={operation.createdAt} />
                  </span>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}
