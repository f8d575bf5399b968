import { accessEndpoints } from '@/contract/api/access';
import { defineAction } from '@/core/action';
import { findUsers } from './users';

export const listUsers = defineAction(accessEndpoints.listUsers, async (context) => ({
  items: await findUsers(context),
}));
