import { createHash, randomBytes } from 'node:crypto';

export function newSecret(): string {
  return randomBytes(32).toString('base64url');
}

/** Tokens and invitation codes are random and long, so a plain hash is enough to keep them out of the store. */
export function hashSecret(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}
