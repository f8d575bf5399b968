import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { useSession } from '@/components/api/session';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { capitalize } from '@/components/ui/format';
import { Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { AddPersonDialog, EditPersonDialog } from './person-dialogs';
import { Roles } from './roles';
import { describeSources } from './scope-fields';

export function People(): ReactNode {
  const session = useSession().data;
  const add = (
    <DialogButton
      size="sm"
      icon={Plus}
      label="Add a person"
      unavailable={
        session?.passwords === false ? 'People get an account when they first use single sign-on.' : null
      }
    >
      {(close) => <AddPersonDialog onClose={close} />}
    </DialogButton>
  );
  const head = (
    <>
      <Th className="md:w-2/5">Email</Th>
      <Th>Role</Th>
      <Th wide>Sources</Th>
      <Th wide>Added</Th>
      <Th>
        <span className="sr-only">Actions</span>
      </Th>
    </>
  );
  return (
    <Card title="People" actions={add} flush>
      <Loaded query={useApi('listUsers', {})}>
        {({ items }) => (
          <Table label="People" head={head}>
            {items.map((user) => (
              <Tr key={user.id}>
                <Td>
                  <span className="flex flex-wrap items-center gap-x-2">
                    <span className="font-medium wrap-anywhere">{user.email}</span>
                    {user.status !== 'active' && (
                      <Badge tone={user.status === 'invited' ? 'info' : 'warn'}>
                        {capitalize(user.status)}
                      </Badge>
                    )}
                    {user.singleSignOn && <Badge>Single sign-on</Badge>}
                  </span>
                </Td>
                <Td>
                  <Roles scope={user} />
                </Td>
                <Td wide>{describeSources(user.sources)}</Td>
                <Td wide className="text-muted">
                  <Time value={user.createdAt} />
                </Td>
                <Td className="py-1! text-right md:py-0!">
                  {user.id === session?.user?.id ? (
                    <span className="px-2 text-xs text-muted">You</span>
                  ) : (
                    <DialogButton size="sm" label="Edit">
                      {(close) => <EditPersonDialog user={user} onClose={close} />}
                    </DialogButton>
                  )}
                </Td>
              </Tr>
            ))}
          </Table>
        )}
      </Loaded>
    </Card>
  );
}
