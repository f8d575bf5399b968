import { createPrivateKey } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { ConnectionOptions, SecureVersion } from 'node:tls';
import type { PostgresUrl } from '@/contract/postgres-url/read-url';

type Keys = PostgresUrl['keys'];

const read = (file: string | undefined): Buffer | undefined => (file ? readFileSync(file) : undefined);

/** In Prisma's URLs, `sslcert` is the server's CA and not the client's certificate. */
const isPrismas = ({ sslaccept, sslidentity, sslkey }: Keys): boolean =>
  !sslkey && !!(sslaccept ?? sslidentity);

function modeOf({ sslmode, sslrootcert, sslcert, sslidentity }: Keys): string {
  const { PGSSLMODE, PGSSL } = process.env;
  if (sslrootcert === 'system') return 'verify-full';
  return sslmode ?? (PGSSLMODE || ((sslrootcert ?? sslcert ?? sslidentity) ? PGSSL || 'require' : 'prefer'));
}

/** As libpq does, it falls back on the environment and the home folder. The drivers that write `ssl=` do not. */
function caFileOf(keys: Keys, mode: string): string | undefined {
  if (keys.sslrootcert) return keys.sslrootcert;
  if (isPrismas(keys)) return mode === 'verify-full' ? keys.sslcert : undefined;
  if (keys.ssl !== undefined || !/^(require|verify-)/.test(keys.sslmode ?? process.env.PGSSLMODE ?? ''))
    return undefined;
  const usual = path.join(homedir(), '.postgresql', 'root.crt');
  return process.env.PGSSLROOTCERT ?? (existsSync(usual) ? usual : undefined);
}

function clientIdentityOf(keys: Keys): ConnectionOptions {
  const { sslidentity, sslcert, sslkey = '', sslpassword: passphrase } = keys;
  const bundle = sslidentity ?? (/\.(p12|pfx)$/.test(sslkey) ? sslkey : undefined);
  if (bundle) return { pfx: read(bundle), passphrase };
  if (isPrismas(keys) || !(sslcert ?? sslkey)) return {};
  const key = read(sslkey);
  if (!key || key.includes('-----BEGIN')) return { cert: read(sslcert), key, passphrase };
  // JDBC keeps the key in DER, and Node's TLS takes PEM alone.
  const decoded = createPrivateKey({ key, format: 'der', type: 'pkcs8', passphrase });
  return { cert: read(sslcert), key: decoded.export({ format: 'pem', type: 'pkcs8' }) };
}

/** The driver's `ssl` option. With anything but `prefer` or false, it refuses a server that has no TLS. */
export function tlsOptionsOf({ keys }: PostgresUrl): ConnectionOptions | 'prefer' | false {
  const mode = modeOf(keys);
  if (mode === 'disable') return false;
  const caFile = caFileOf(keys, mode);
  const given = Object.entries({
    ca: caFile === 'system' ? undefined : read(caFile),
    crl: read(keys.sslcrl),
    minVersion: keys.ssl_min_protocol_version as SecureVersion | undefined,
    maxVersion: keys.ssl_max_protocol_version as SecureVersion | undefined,
    ...clientIdentityOf(keys),
  }).filter(([, value]) => value);
  const options: ConnectionOptions = Object.fromEntries(given);
  if (mode === 'verify-full' || caFile === 'system') return options;
  if (options.ca) return { ...options, checkServerIdentity: () => undefined };
  if (mode === 'prefer' || mode === 'allow')
    return given.length === 0 ? 'prefer' : { ...options, rejectUnauthorized: false };
  return { ...options, rejectUnauthorized: mode !== 'require' };
}
