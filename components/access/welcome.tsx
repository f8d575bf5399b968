'use client';

import { type ReactNode, useSyncExternalStore } from 'react';
import { useApi, useApiMutation } from '@/components/api/hooks';
import { returnFromSignIn } from '@/components/api/sign-in-redirect';
import { PublicPage } from '@/components/shell/public-page';
import { Button, LinkButton } from '@/components/ui/button';
import { Field, Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { ErrorNotice } from '@/components/ui/notice';
import { Loading } from '@/components/ui/states';

function subscribeToHash(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** `email` is null for the first admin, who chooses it. */
function NewPassword({ code, email }: { code: string; email: string | null }): ReactNode {
  const signIn = useApiMutation('signIn', { onSuccess: returnFromSignIn });
  const accept = useApiMutation('acceptInvitation', {
    onSuccess: ({ email }, { password }) => signIn.mutate({ email, password }),
  });
  return (
    <PublicPage title={email ? 'Set your password' : 'Make the first admin'}>
      <Form
        onSubmit={(valueOf) =>
          accept.mutate({ code, email: valueOf('email'), password: valueOf('password') })
        }
      >
        <Field label="Email">
          <Input
            name="email"
            type="email"
            autoComplete="username"
            required
            defaultValue={email ?? ''}
            readOnly={email !== null}
            autoFocus={!email}
          />
        </Field>
        <Field label="Password" hint="At least 12 characters.">
          <Input
            name="password"
            type="password"
            autoComplete="new-password"
            required
            minLength={12}
            autoFocus={email !== null}
          />
        </Field>
        <ErrorNotice error={accept.error ?? signIn.error} />
        <Button
          type="submit"
          variant="primary"
          size="lg"
          busy={accept.isPending || (accept.isSuccess && !signIn.isError)}
        >
          Set the password and sign in
        </Button>
      </Form>
    </PublicPage>
  );
}

export function Welcome(): ReactNode {
  const code = useSyncExternalStore(
    subscribeToHash,
    () => location.hash.slice(1),
    () => null,
  );
  // Never refetched: once the link has been used, a second check would show an error.
  const { data, error } = useApi(
    'checkInvitation',
    { code: code ?? '' },
    { enabled: code !== null, staleTime: 'static' },
  );
  if (data && code) return <NewPassword code={code} email={data.email} />;
  return (
    <PublicPage title="Welcome">
      <ErrorNotice error={error} />
      {error ? (
        <LinkButton href="/sign-in" size="lg">
          Go to sign-in
        </LinkButton>
      ) : (
        <Loading />
      )}
    </PublicPage>
  );
}
