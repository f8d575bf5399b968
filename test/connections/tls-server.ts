import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { postgresAccount } from '@/db/private-postgres/run-program';
import { startPostgresServer } from '@/test/support/server';

/** A PostgreSQL that accepts TLS alone. Its certificate is for 127.0.0.1, and signed by `ca`, not by `otherCa`. */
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
  writeFileSync(file('pg_hba.conf'), 'hostssl all all 127.0.0.1/32 trust\n');

  chmodSync(folder, 0o755);
  chmodSync(file('server.key'), 0o600);
  const account = postgresAccount();
  if (account) chownSync(file('server.key'), account.uid, account.gid);
  const server = await startPostgresServer([
    'ssl=on',
    `ssl_cert_file='${file('server.crt')}'`,
    `ssl_key_file='${file('server.key')}'`,
    `hba_file='${file('pg_hba.conf')}'`,
  ]);
  return {
    url: server.url,
    ca: file('ca.crt'),
    otherCa: file('other-ca.crt'),
    async remove() {
      await server.remove();
      rmSync(folder, { recursive: true });
    },
  };
}
