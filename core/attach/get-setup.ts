import { setupEndpoints } from '@/contract/api/setup';
import { defineAction } from '@/core/action';

export const getSetup = defineAction(setupEndpoints.getSetup, async ({ setup = null }) => ({ setup }));
