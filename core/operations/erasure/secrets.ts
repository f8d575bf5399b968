import { hasRoleOn } from '@/contract/roles';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import { decrypt, encrypt } from '@/core/encryption';
import { namedSourceOf, type StoredOperation } from '@/core/operations/stored-operation';

/** What an erasure must know of its person while it is open. It is encrypted, so that no backup of the store shows it. */
export interface ErasureSecrets {
  q: string;
  /** What names the person in other texts. */
  words: string[];
}

const keyOf = ({ secret }: Context): string => keyedHash(secret, 'erasures');

export function sealSecrets(context: Context, secrets: ErasureSecrets): string {
  return encrypt(keyOf(context), JSON.stringify(secrets));
}

/** Undefined for any other kind, and for an erasure that has erased its own filter. */
export function openSecrets(
  context: Context,
  { erasureSecrets }: Pick<StoredOperation, 'erasureSecrets'>,
): ErasureSecrets | undefined {
  return erasureSecrets === null
    ? undefined
    : (JSON.parse(decrypt(keyOf(context), erasureSecrets)) as ErasureSecrets);
}

/** An approver must see whom they erase, although the filter may hold a masked value. */
export function unmaskedFilterOf(context: Context, operation: StoredOperation): string | undefined {
  const { actor } = context;
  const maySee =
    actor.type === 'user' &&
    (actor.id === operation.requesterId || hasRoleOn(actor, 'approver', namedSourceOf(operation)));
  return maySee && !operation.finishedAt ? openSecrets(context, operation)?.q : undefined;
}
