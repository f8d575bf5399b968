import { KeyRound, Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { useGroupOf, useSession } from '@/components/api/session';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { Empty, Loaded } from '@/components/ui/states';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time, useHasPassed } from '@/components/ui/time';
import type { Token } from '@/contract/api/access';
import { narrowerScope } from '@/contract/roles';
import { Roles } from './roles';
import { describeSources } from './scope-fields';
import { CreateTokenDialog, RevokeTokenDialog } from './token-dialogs';

function TokenRow({ token }: { token: Token }): ReactNode {
  const scope = narrowerScope(token, useSession().data?.user ?? token, useGroupOf());
  const expired = useHasPassed(token.expiresAt);
  return (
    <Tr>
      <Td className="font-medium wrap-anywhere">{token.name}</Td>
      <Td wide>
        <Roles scope={scope} />
      </Td>
      <Td wide>{describeSources(scope.sources)}</Td>
      <Td className="text-muted">
        {expired && (
          <>
            <Badge tone="warn">Expired</Badge>{' '}
          </>
        )}
        <Time value={token.expiresAt} />
      </Td>
      <Td className="py-1! text-right md:py-0!">
        <DialogButton size="sm" label="Revoke">
          {(close) => <RevokeTokenDialog token={token} onClose={close} />}
        </DialogButton>
      </Td>
    </Tr>
  );
}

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
                <TokenRow key={token.id} token={token} />
              ))}
            </Table>
          )
        }
      </Loaded>
    </Card>
  );
}
