import { doctorEndpoints } from '@/contract/api/doctor';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { countReplicas } from '@/core/sources/replicas';
import { examineSource } from './examine-source';

export const runDoctor = defineAction(doctorEndpoints.runDoctor, async (context, { name }) =>
  examineSource(requireSource(context, name), context.now(), {
    maxConnections: context.config.maxConnections,
    replicas: await countReplicas(context),
  }),
);
