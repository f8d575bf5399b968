import { operationEndpoints } from '@/contract/api/operations';
import { defineAction } from '@/core/action';
import { requireSource } from '@/core/context';
import { readCapabilities } from './capabilities';

export const listCapabilities = defineAction(
  operationEndpoints.listCapabilities,
  async (context, { name }) => ({ items: await readCapabilities(requireSource(context, name)) }),
);
