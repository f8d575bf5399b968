import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startBucket } from '@/test/support/bucket';
import { scratchFolder } from '@/test/support/console-process';
import { startOperatedConsole } from '@/test/support/operated-console';
import { createOrders, sentDaysAgo } from '@/test/support/orders';
import { packTarball } from './install';
import { testInstalled } from './installed';

const installed = testInstalled(packTarball, '');

/** The environment of a pod whose token a stand-in for STS trades for this key. It leads to no other credentials. */
async function podRole(accessKeyId) {
  const sts = createServer((_, response) =>
    response.end(`<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
      <AccessKeyId>${accessKeyId}</AccessKeyId><SecretAccessKey>secret</SecretAccessKey>
      <SessionToken>token</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
      </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`),
  ).listen(0, '127.0.0.1');
  await once(sts, 'listening');
  onTestFinished(() => void sts.close());
  const tokenFile = path.join(scratchFolder(), 'token');
  writeFileSync(tokenFile, 'a token');
  const inherited = Object.keys(process.env).filter((name) => name.startsWith('AWS_'));
  return {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_CONFIG_FILE: '/dev/null',
    AWS_SHARED_CREDENTIALS_FILE: '/dev/null',
    AWS_ENDPOINT_URL_STS: `http://127.0.0.1:${sts.address().port}`,
    AWS_WEB_IDENTITY_TOKEN_FILE: tokenFile,
    AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/console',
  };
}

test("AWS's credential chain came along, down to a pod's role", async () => {
  const bucket = await startBucket();
  const orders = await createOrders();
  await orders.add(1, { id: '7001', ...sentDaysAgo(9) });
  const { url } = bucket.settings.archive.s3;
  const operated = await startOperatedConsole(
    { orders: orders.source },
    { archive: { s3: { url } } },
    { ...installed, env: await podRole('ROLEKEY') },
  );
  onTestFinished(operated.stop);
  await operated.operate('orders', 'purge', { ids: ['7001'] });
  expect(bucket.headers[0].authorization).toContain('Credential=ROLEKEY/');
});
