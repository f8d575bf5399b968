import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';

// A stored hash is `salt:key` and does not record these parameters, so changing them locks everyone out.
const cost = { N: 16_384, r: 16, p: 1, maxmem: 64 * 1024 * 1024 };
const keyBytes = 64;

function deriveKey(password: string, salt: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    scrypt(password.normalize('NFKC'), salt, keyBytes, cost, (error, key) =>
      error ? reject(error) : resolve(key),
    );
  });
}

export async function hashPassword(password: string): Promise<string> {
  const salt = randomBytes(16).toString('hex');
  return `${salt}:${(await deriveKey(password, salt)).toString('hex')}`;
}

export async function verifyPassword(hash: string, password: string): Promise<boolean> {
  const [salt = '', key = ''] = hash.split(':');
  const [stored, derived] = [Buffer.from(key, 'hex'), await deriveKey(password, salt)];
  return stored.length === keyBytes && timingSafeEqual(stored, derived);
}
