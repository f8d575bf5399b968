import { useApi } from '@/components/api/hooks';
import type { Obstacle } from '@/components/ui/unavailable';
import { minute } from '@/contract/duration';
import type { OperationKind } from '@/contract/kinds';
import type { State } from '@/contract/states';

/** What keeps a source from this kind of operation; null if nothing is known to. */
export function useUnavailable(source: string, kind: OperationKind, state: State): Obstacle | null {
  const capability = useApi('listCapabilities', { name: source }, { staleTime: minute }).data?.items.find(
    (item) => item.kind === kind && item.state === state,
  );
  return capability?.unavailable ? { ...capability, reason: capability.unavailable } : null;
}
