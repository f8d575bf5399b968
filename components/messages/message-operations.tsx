import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { OperationLinks } from '@/components/operations/operation-links';
import { Loaded, Loading } from '@/components/ui/states';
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
            <OperationLinks operations={items} />
          )
        }
      </Loaded>
    </Section>
  );
}
