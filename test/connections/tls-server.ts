import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { postgresAccount } from '@/db/private-postgres/run-program';
import { startPostgresServer } from '@/test/support/server';

/**
 * A PostgreSQL that accepts TLS alone. Its certificate is for 127.0.0.1, and signed by `ca`, not by `otherCa`.
 * The role `certified` needs a client's certificate, and the role `plain` must do without TLS.
 */
export async function startTlsServer() {
  const folder = mkdtempSync(path.join(tmpdir(), 'outbox console tls '));
  const file = (name) => path.join(folder, name);
  function certify(name, ...options) {
    const key = [
      '-newkey',
      'ec',
      '-pkeyopt',
      'ec_paramgen_curve:prime256v1',
      '-nodes',
      '-keyout',
      `${name}.key`,
    ];
    const request = ['req', '-x509', '-days', '2', '-subj', `/CN=${name}`, '-out', `${name}.crt`];
    execFileSync('openssl', [...request, ...key, ...options], { cwd: folder, stdio: 'pipe' });
  }
  certify('ca');
  certify('other-ca');
  certify('server', '-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', 'subjectAltName=IP:127.0.0.1');
  certify('certified', '-CA', 'ca.crt', '-CAkey', 'ca.key');
  const convert = (command) => execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'pipe' });
  convert('pkcs8 -topk8 -in certified.key -passout pass:s3cret -out locked.key');
  convert('pkcs8 -topk8 -in certified.key -passout pass:s3cret -outform DER -out locked.pk8');
  convert('pkcs12 -export -in certified.crt -inkey certified.key -passout pass:s3cret -out locked.p12');
  writeFileSync(
    file('pg_hba.conf'),
    `hostssl all certified 127.0.0.1/32 cert
hostnossl all plain 127.0.0.1/32 trust
hostssl all plain 127.0.0.1/32 reject
hostssl all all 127.0.0.1/32 trust
`,
  );

  chmodSync(folder, 0o755);
  chmodSync(file('server.key'), 0o600);
  const account = postgresAccount();
  if (account) chownSync(file('server.key'), account.uid, account.gid);
  const server = await startPostgresServer([
    'ssl=on',
    `ssl_cert_file='${file('server.crt')}'`,
    `ssl_key_file='${file('server.key')}'`,
    `ssl_ca_file='${file('ca.crt')}'`,
    `hba_file='${file('pg_hba.conf')}'`,
  ]);
  return {
    url: server.url,
    ca: file('ca.crt'),
    otherCa: file('other-ca.crt'),
    file,
    async remove() {
      await server.remove();
      rmSync(folder, { recursive: true });
    },
  };
}
