import { doctorEndpoints } from '@/contract/api/doctor';
import { second } from '@/contract/duration';
import { defineAction } from '@/core/action';
import { until } from '@/core/sources/each-member';
import { requireSourceOrGroup } from '@/core/sources/groups';
import { countReplicas } from '@/core/sources/replicas';
import { isGroup } from '@/core/sources/source';
import { examineGroup } from './examine-group';
import { examineSource } from './examine-source';

/** A proxy in front of the console would not wait for a thousand members. */
const groupMs = 20 * second;

export const runDoctor = defineAction(doctorEndpoints.runDoctor, async (context, { name }) => {
  const source = requireSourceOrGroup(context, name);
  const demand = { maxConnections: context.config.maxConnections, replicas: await countReplicas(context) };
  return isGroup(source)
    ? examineGroup(source, context.now(), demand, until(groupMs))
    : examineSource(source, context.now(), demand);
});
