'use client';

import { useSearchParams } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { downloadUrl } from '@/components/api/client';
import { useApiMutation } from '@/components/api/hooks';
import { useSession } from '@/components/api/session';
import { pageAfterSignIn, returnFromSignIn } from '@/components/api/sign-in-redirect';
import { PublicPage } from '@/components/shell/public-page';
import { AnchorButton, Button } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { Loaded } from '@/components/ui/states';
import { singleSignOnErrors } from '@/contract/api/access';
import type { Role } from '@/contract/roles';
import { roleDescriptions } from './role-descriptions';

function DemoAccounts({ roles }: { roles: Role[] }): ReactNode {
  const signIn = useApiMutation('signInToDemo');
  return (
    <>
      <p className="text-muted">
        This is the demo. Request a replay as one person, and approve it as another.
      </p>
      {roles.map((role, index) => (
        <div key={role} className="flex flex-col gap-1">
          <Button
            variant={index === 0 ? 'primary' : 'secondary'}
            size="lg"
            busy={!signIn.isError && signIn.variables?.role === role}
            onClick={() => signIn.mutate({ role })}
          >
            Sign in as {role}
          </Button>
          <p className="text-center text-xs text-muted">{roleDescriptions[role]}</p>
        </div>
      ))}
      <ErrorNotice error={signIn.error} />
      <details className="border-t pt-3">
        <summary className="text-muted">Use a password</summary>
        <div className="pt-3">
          <PasswordForm secondary />
        </div>
      </details>
    </>
  );
}

function PasswordForm({ secondary }: { secondary: boolean }): ReactNode {
  const signIn = useApiMutation('signIn');
  return (
    <Form onSubmit={(valueOf) => signIn.mutate({ email: valueOf('email'), password: valueOf('password') })}>
      <Field label="Email">
        <Input name="email" type="email" autoComplete="username" required autoFocus={!secondary} />
      </Field>
      <Field label="Password">
        <Input name="password" type="password" autoComplete="current-password" required />
      </Field>
      <ErrorNotice error={signIn.error} />
      <Button type="submit" variant={secondary ? 'secondary' : 'primary'} size="lg" busy={signIn.isPending}>
        Sign in
      </Button>
    </Form>
  );
}

export function SignIn(): ReactNode {
  const session = useSession();
  const errorKey = useSearchParams().get('error');
  const problem = Object.entries(singleSignOnErrors).find(([key]) => key === errorKey)?.[1];
  const signedIn = Boolean(session.data?.user);
  useEffect(() => {
    if (signedIn) returnFromSignIn();
  }, [signedIn]);

  return (
    <PublicPage title="Sign in">
      <Loaded query={session}>
        {({ demoRoles, needsFirstAdmin, passwords, singleSignOn }) => (
          <>
            {needsFirstAdmin && (
              <Notice tone="info" title="There is no admin yet">
                Open the one-time link that the console printed when it started.
              </Notice>
            )}
            {problem && (
              <Notice tone="bad" role="alert">
                {problem}
              </Notice>
            )}
            {singleSignOn && (
              <AnchorButton
                variant="primary"
                size="lg"
                href={downloadUrl('startSingleSignOn', { next: pageAfterSignIn() })}
              >
                Continue with {singleSignOn.label}
              </AnchorButton>
            )}
            {singleSignOn && passwords && (
              <p className="text-center text-xs text-muted">or, with a password</p>
            )}
            {demoRoles.length > 0 ? (
              <DemoAccounts roles={demoRoles} />
            ) : (
              passwords && <PasswordForm secondary={singleSignOn !== null} />
            )}
          </>
        )}
      </Loaded>
    </PublicPage>
  );
}
