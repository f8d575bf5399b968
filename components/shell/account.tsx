import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useSession } from '@/components/api/session';
import { goToSignIn } from '@/components/api/sign-in-redirect';
import { Button } from '@/components/ui/button';
import { capitalize } from '@/components/ui/format';
import { describeSourceRoles } from '@/contract/roles';

export function Account(): ReactNode {
  const user = useSession().data?.user;
  const signOut = useApiMutation('signOut', { onSuccess: goToSignIn });
  if (!user) return null;
  const further = describeSourceRoles(user);
  return (
    <div className="flex items-center gap-1 md:mt-auto md:border-t md:pt-3 md:pl-2">
      <div className="min-w-0 grow text-xs">
        <p title={user.email} className="truncate font-medium max-md:hidden">
          {user.email}
        </p>
        {signOut.isError ? (
          <p role="alert" className="text-bad">
            Still signed in
          </p>
        ) : (
          <p title={further || undefined} className="truncate text-muted">
            {capitalize(user.role)}
            {further && <span className="max-md:hidden">, {further}</span>}
          </p>
        )}
      </div>
      <Button
        variant="ghost"
        size="sm"
        icon={LogOut}
        aria-label="Sign out"
        title="Sign out"
        busy={signOut.isPending}
        onClick={() => signOut.mutate({})}
      />
    </div>
  );
}
