const untrusted = /^(UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED_CERT|DEPTH_ZERO_SELF_SIGNED|CERT_SIGNATURE)/;

/** What to do about a failure to connect, where the words of OpenSSL or the server do not say. */
export function connectionAdvice(error: unknown): string | undefined {
  const {
    code = '',
    syscall,
    message = '',
    severity,
  } = error as NodeJS.ErrnoException & { severity?: string };
  if (untrusted.test(code))
    return "The server's certificate is not signed by a trusted CA. Name that CA's file in `sslrootcert`.";
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return 'Connect by a name that the certificate has, or use `sslmode=verify-ca` to check its CA alone.';
  if (syscall === 'open')
    return 'Check the path in `sslrootcert`, `sslcert`, `sslkey`, `sslidentity` or `sslcrl`.';
  if (/bad decrypt|mac verify failure|passphrase|bad password/i.test(message) && !severity)
    return "The client's key cannot be unlocked. Check `sslpassword`.";
  if (
    (code === '42704' && severity === 'FATAL') ||
    (code === '08P01' && message.includes('startup parameter'))
  )
    return 'The console does not know this key of the URL, and the server does not take it as a setting. Remove it.';
  return undefined;
}
