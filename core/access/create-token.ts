import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { includesRole } from '@/contract/roles';
import { defineAction } from '@/core/action';
import { requireUser } from '@/core/context';
import { issueToken } from './tokens';

export const createToken = defineAction(accessEndpoints.createToken, async (context, input) => {
  const owner = requireUser(context);
  const role = input.role ?? owner.role;
  // Otherwise a leaked token could outlive its own expiry or revocation.
  if (owner.via === 'token')
    throw new ConsoleError('forbidden', 'A token cannot create tokens. Sign in, or use `token create`.');
  if (!includesRole(owner.role, role))
    throw new ConsoleError('forbidden', `A token cannot have more than your role, ${owner.role}.`);
  return issueToken(context, owner, { ...input, role });
});
