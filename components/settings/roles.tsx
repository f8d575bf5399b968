import type { ReactNode } from 'react';
import { capitalize } from '@/components/ui/format';
import { describeSourceRoles, hasSourceRoles, type Scope } from '@/contract/roles';

export function Roles({ scope }: { scope: Scope }): ReactNode {
  return (
    <>
      {capitalize(scope.role)}
      {hasSourceRoles(scope) && (
        <span className="block text-xs whitespace-normal text-muted">and {describeSourceRoles(scope)}</span>
      )}
    </>
  );
}
