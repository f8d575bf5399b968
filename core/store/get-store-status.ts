import { storeEndpoints, type StoreStatus } from '@/contract/api/store';
import { defineAction } from '@/core/action';
import type { Context } from '@/core/context';

export function storeStatusOf({ storeMonitor }: Context): StoreStatus {
  const problem = storeMonitor.problem();
  return { writable: problem === null, problem };
}

export const getStoreStatus = defineAction(storeEndpoints.getStoreStatus, async (context) =>
  storeStatusOf(context),
);
