import { configEndpoints } from '@/contract/api/config';
import { defineAction } from '@/core/action';
import { readReplicaConfigs } from './replica-configs';

export const getConfigState = defineAction(configEndpoints.getConfigState, async (context) => ({
  replicas: await readReplicaConfigs(context),
}));
