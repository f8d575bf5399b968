import { useApi } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { minute } from '@/contract/duration';
import type { OperationKind } from '@/contract/operation';
import type { State } from '@/contract/states';
import type { Obstacle } from './unavailable';

/** What keeps the person from starting this dry run; null if nothing is known to. */
export function useObstacle(source: string, kind: OperationKind, state: State): Obstacle | null {
  const roleRefusal = useRoleRefusal('operator');
  const capability = useApi('listCapabilities', { name: source }, { staleTime: minute }).data?.items.find(
    (item) => item.kind === kind && item.state === state,
  );
  if (capability?.unavailable) return { ...capability, reason: capability.unavailable };
  return roleRefusal ? { reason: roleRefusal } : null;
}
