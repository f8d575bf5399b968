import { type ReactNode, useState } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useSession } from '@/components/api/session';
import { Field, Input, Select } from '@/components/ui/fields';
import { FormDialog } from '@/components/ui/form-dialog';
import type { Token } from '@/contract/api/access';
import { highestRole, type Scope } from '@/contract/roles';
import { ScopeFields } from './scope-fields';
import { SecretDialog } from './secret-dialog';

const lifetimes = ['1 day', '7 days', '30 days', '90 days', '365 days'];

export function CreateTokenDialog({ onClose }: { onClose: () => void }): ReactNode {
  const owner = useSession().data?.user;
  const [scope, setScope] = useState<Scope>({ role: 'viewer', sources: null });
  const create = useApiMutation('createToken');
  if (create.data) {
    return (
      <SecretDialog title="Copy your token" label="Token" secret={create.data.secret} onClose={onClose}>
        Send it as <code className="text-xs">Authorization: Bearer TOKEN</code>.
      </SecretDialog>
    );
  }
  return (
    <FormDialog
      title="Create a token"
      description="It acts as you, and can never do more than you can."
      submitLabel="Create the token"
      disabled={scope.sources?.length === 0}
      request={create}
      onSubmit={(valueOf) =>
        create.mutate({ name: valueOf('name'), expiresIn: valueOf('expiresIn'), ...scope })
      }
      onClose={onClose}
    >
      <Field label="Name">
        <Input name="name" required maxLength={100} autoComplete="off" placeholder="What will use it" />
      </Field>
      <Field label="Expires in">
        <Select name="expiresIn" defaultValue="90 days">
          {lifetimes.map((lifetime) => (
            <option key={lifetime}>{lifetime}</option>
          ))}
        </Select>
      </Field>
      <ScopeFields scope={scope} most={owner ? highestRole(owner) : 'viewer'} onChange={setScope} />
    </FormDialog>
  );
}

export function RevokeTokenDialog({ token, onClose }: { token: Token; onClose: () => void }): ReactNode {
  const revoke = useApiMutation('revokeToken', { onSuccess: onClose });
  return (
    <FormDialog
      title={`Revoke ${token.name}`}
      description="Whatever uses this token is refused from now on."
      submitLabel="Revoke the token"
      danger
      request={revoke}
      onSubmit={() => revoke.mutate({ id: token.id })}
      onClose={onClose}
    />
  );
}
