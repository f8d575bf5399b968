import { KeyRound, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { capitalize } from '@/components/ui/format';
import { Empty, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { describeSources } from './scope-fields';
import { CreateTokenDialog, RevokeTokenDialog } from './token-dialogs';

export function Tokens(): ReactNode {
  const create = (
    <DialogButton size="sm" icon={Plus} label="Create a token">
      {(close) => <CreateTokenDialog onClose={close} />}
    </DialogButton>
  );
  const head = (
    <>
      <Th className="md:w-2/5">Name</Th>
      <Th wide>Role</Th>
      <Th wide>Sources</Th>
      <Th>Expires</Th>
      <Th>
        <span className="sr-only">Actions</span>
      </Th>
    </>
  );
  return (
    <Card title="Your tokens" actions={create} flush>
      <Loaded query={useApi('listTokens', {})}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty icon={KeyRound} title="No tokens">
              A token lets a script or Prometheus use the API as you.
            </Empty>
          ) : (
            <Table label="Your tokens" head={head}>
              {items.map((token) => (
                <Tr key={token.id}>
                  <Td className="font-medium wrap-anywhere">{token.name}</Td>
                  <Td wide>{capitalize(token.role)}</Td>
                  <Td wide>{describeSources(token.sources)}</Td>
                  <Td className="text-muted">
                    <Time value={token.expiresAt} />
                  </Td>
                  <Td className="py-0! text-right">
                    <DialogButton size="sm" label="Revoke">
                      {(close) => <RevokeTokenDialog token={token} onClose={close} />}
                    </DialogButton>
                  </Td>
                </Tr>
              ))}
            </Table>
          )
        }
      </Loaded>
    </Card>
  );
}
