import { accessEndpoints } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { defineAction } from '@/core/action';
import { requireUser } from '@/core/context';
import { highestRole } from '@/contract/roles';
import { issueToken } from './tokens';

export const createToken = defineAction(accessEndpoints.createToken, async (context, input) => {
  const owner = requireUser(context);
  // Otherwise a leaked token could outlive its own expiry or revocation.
  if (owner.via === 'token')
    throw new ConsoleError('forbidden', 'A token cannot create tokens. Sign in, or use `token create`.');
  return issueToken(context, owner, {
    ...input,
    role: input.role ?? highestRole(owner),
    sources: input.sources ?? null,
  });
});
