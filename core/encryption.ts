import { createHash } from 'node:crypto';
import { xchacha20poly1305 } from '@noble/ciphers/chacha.js';
import { bytesToHex, type Cipher, hexToBytes, managedNonce } from '@noble/ciphers/utils.js';

function cipherFor(key: string): Cipher {
  return managedNonce(xchacha20poly1305)(createHash('sha256').update(key).digest());
}

/** Returns a random nonce and the ciphertext, in hex. The store and browsers hold values in this format. */
export function encrypt(key: string, text: string): string {
  return bytesToHex(cipherFor(key).encrypt(Buffer.from(text)));
}

/** Throws if the value was altered, or was encrypted with another key. */
export function decrypt(key: string, encrypted: string): string {
  return Buffer.from(cipherFor(key).decrypt(hexToBytes(encrypted))).toString();
}
