import { type ReactNode, useState } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useSession } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Checkbox, Field, Input } from '@/components/ui/fields';
import { FormDialog } from '@/components/ui/form-dialog';
import { ErrorNotice } from '@/components/ui/notice';
import type { User } from '@/contract/api/access';
import type { Scope } from '@/contract/roles';
import { ScopeFields } from './scope-fields';
import { SecretDialog } from './secret-dialog';
import { type SourceRole, SourceRoleFields } from './source-role-fields';

function Invitation({
  email,
  link,
  onClose,
}: {
  email: string;
  link: string;
  onClose: () => void;
}): ReactNode {
  return (
    <SecretDialog title={`Send this link to ${email}`} label="One-time link" secret={link} onClose={onClose}>
      Whoever opens it first sets the account’s password.
    </SecretDialog>
  );
}

export function AddPersonDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [scope, setScope] = useState<Scope>({ role: 'viewer', sources: null });
  const [further, setFurther] = useState<SourceRole[]>([]);
  const add = useApiMutation('addUser');
  if (add.data) return <Invitation email={add.data.user.email} link={add.data.link} onClose={onClose} />;
  return (
    <FormDialog
      title="Add a person"
      submitLabel="Add and get their link"
      disabled={scope.sources?.length === 0}
      request={add}
      onSubmit={(valueOf) =>
        add.mutate({ email: valueOf('email'), ...scope, sourceRoles: Object.fromEntries(further) })
      }
      onClose={onClose}
    >
      <Field label="Email">
        <Input name="email" type="email" required autoComplete="off" />
      </Field>
      <ScopeFields scope={scope} most="admin" onChange={setScope} />
      <SourceRoleFields rows={further} onChange={setFurther} />
    </FormDialog>
  );
}

export function EditPersonDialog({ user, onClose }: { user: User; onClose: () => void }): ReactNode {
  const { id, email, singleSignOn } = user;
  const [scope, setScope] = useState<Scope>({ role: user.role, sources: user.sources });
  const [further, setFurther] = useState(Object.entries(user.sourceRoles));
  const [subject, setSubject] = useState(user.providerSubject ?? '');
  const hasProvider = !!useSession().data?.singleSignOn;
  const [disabled, setDisabled] = useState(user.status === 'disabled');
  const change = useApiMutation('changeUser');
  const invite = useApiMutation('inviteUser');
  if (invite.data) return <Invitation email={email} link={invite.data.link} onClose={onClose} />;

  const providerSubject = subject.trim() || null;
  const hasNoSource = scope.sources?.length === 0;
  const isEdited =
    scope.role !== user.role ||
    JSON.stringify(scope.sources) !== JSON.stringify(user.sources) ||
    JSON.stringify(further) !== JSON.stringify(Object.entries(user.sourceRoles)) ||
    providerSubject !== user.providerSubject ||
    disabled !== (user.status === 'disabled');
  const save = (onSuccess: () => void): void =>
    change.mutate(
      {
        id,
        ...(!singleSignOn && { ...scope, sourceRoles: Object.fromEntries(further) }),
        ...(hasProvider && { providerSubject }),
        disabled,
      },
      { onSuccess },
    );
  const getLink = (): void => invite.mutate({ id });
  return (
    <FormDialog
      title={email}
      description={singleSignOn && 'Their role and sources come from their groups at the sign-in provider.'}
      submitLabel="Save"
      disabled={hasNoSource}
      request={change}
      onSubmit={() => save(onClose)}
      onClose={onClose}
    >
      {!singleSignOn && <ScopeFields scope={scope} most="admin" onChange={setScope} />}
      {!singleSignOn && <SourceRoleFields rows={further} onChange={setFurther} />}
      {hasProvider && (
        <Field
          label="Link to a subject of the sign-in provider"
          hint="If their sign-in is refused because of this account, its entry in the audit log has the subject."
        >
          <Input
            value={subject}
            maxLength={255}
            autoComplete="off"
            onChange={({ target }) => setSubject(target.value)}
          />
        </Field>
      )}
      <Checkbox
        label="Disabled: ends their sessions, tokens and pending approvals"
        checked={disabled}
        onChange={({ target }) => setDisabled(target.checked)}
      />
      {!singleSignOn && (
        <div className="flex items-center justify-between gap-3 border-y py-3">
          <p className="text-muted">
            Lost their password or their link?{isEdited && !disabled && ' This also saves your changes.'}
          </p>
          <Button
            size="sm"
            disabled={disabled || hasNoSource}
            busy={change.isPending || invite.isPending}
            onClick={() => (isEdited ? save(getLink) : getLink())}
          >
            Get a new link
          </Button>
        </div>
      )}
      <ErrorNotice error={invite.error} />
    </FormDialog>
  );
}
