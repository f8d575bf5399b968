import { createHmac } from 'node:crypto';
import type { auditEntries } from '@/db/schema/audit';

type SignedFields = Omit<typeof auditEntries.$inferSelect, 'mac' | 'sourceId'>;

export const firstLink = '';

export function keyedHash(secret: string, ...parts: unknown[]): string {
  return createHmac('sha256', secret).update(JSON.stringify(parts)).digest('hex');
}

export function macOf(secret: string, link: string, entry: SignedFields): string {
  const { sequence, at, actor, action, source, operation, reason, detail } = entry;
  return keyedHash(secret, 'entry', link, sequence, at, actor, action, source, operation, reason, detail);
}

/**
 * What the next entry is chained to. Only the newest link is stored, so someone who cuts entries off the end
 * cannot put the head back to an earlier one without the secret.
 */
export function linkAfter(secret: string, mac: string): string {
  return keyedHash(secret, 'link', mac);
}
