import { isNull } from 'drizzle-orm';
import { ConsoleError } from '@/contract/errors';
import type { Context } from '@/core/context';
import { auditHead } from '@/db/schema/audit';
import { keyedHash } from './chain';

export const secretFingerprintOf = (secret: string): string => keyedHash(secret, 'fingerprint').slice(0, 16);

/** Throws if the store's audit log is signed with another secret, because new entries would then break the chain. */
export async function checkSecret({ store, secret }: Context): Promise<void> {
  const secretFingerprint = secretFingerprintOf(secret);
  await store.update(auditHead).set({ secretFingerprint }).where(isNull(auditHead.secretFingerprint));
  const [head] = await store.select().from(auditHead);
  if (head && head.secretFingerprint !== secretFingerprint) {
    throw new ConsoleError(
      'conflict',
      "This store's audit log is signed with another secret. Use the same `secret`, or the same --data-dir, as the process that set it up.",
    );
  }
}
