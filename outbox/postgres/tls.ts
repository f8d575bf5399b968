import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';

/** Adds what libpq would take from the environment and the home folder, which the driver does not. */
export function withLibpqDefaults(url: string): string {
  const query = new URLSearchParams(url.split('?')[1]);
  if (query.has('ssl')) return url;
  const mode = query.get('sslmode') ?? process.env.PGSSLMODE;
  const usual = path.join(homedir(), '.postgresql', 'root.crt');
  const rootCertificate = process.env.PGSSLROOTCERT ?? (existsSync(usual) ? usual : undefined);

  const added: string[] = [];
  if (!mode && !query.has('sslrootcert') && !query.has('sslcert')) added.push('sslmode=prefer');
  if (rootCertificate && !query.has('sslrootcert') && /^(require|verify-)/.test(mode ?? ''))
    added.push(`sslrootcert=${encodeURIComponent(rootCertificate)}`);
  return added.length === 0 ? url : `${url}${url.includes('?') ? '&' : '?'}${added.join('&')}`;
}

const untrusted = /^(UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED_CERT|DEPTH_ZERO_SELF_SIGNED|CERT_SIGNATURE)/;

/** What to do about a failure of TLS, where OpenSSL's own words do not say. */
export function tlsAdvice({ code = '', syscall }: NodeJS.ErrnoException): string | undefined {
  if (untrusted.test(code))
    return "The server's certificate is not signed by a trusted CA. Name that CA's file in `sslrootcert`.";
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return 'Connect by a name that the certificate has, or use `sslmode=verify-ca` to check its CA alone.';
  if (syscall === 'open') return 'Check the path in `sslrootcert`, `sslcert` or `sslkey`.';
  return undefined;
}
