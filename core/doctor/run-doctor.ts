import { doctorEndpoints } from '@/contract/api/doctor';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { examineSource } from './examine-source';

export const runDoctor = defineAction(doctorEndpoints.runDoctor, (context, { name }) =>
  examineSource(requireSource(context, name), context.now()),
);
