import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { archiveSettings } from '@/contract/config/retention';
import { startBucket } from '@/test/support/bucket';
import { requestObject } from './bucket';
import { regionOf } from './bucket-access';

// So that the chain finds none of this machine's credentials, and never asks a metadata service.
beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith('AWS_')) vi.stubEnv(name, undefined);
  vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
  vi.stubEnv('AWS_CONFIG_FILE', '/dev/null');
  vi.stubEnv('AWS_SHARED_CREDENTIALS_FILE', '/dev/null');
});
afterEach(() => vi.unstubAllEnvs());

function writerTo(s3) {
  const context = { config: { archive: archiveSettings.parse({ s3 }) } };
  return () => requestObject(context, 'PUT', 'chunk', Buffer.from('rows'));
}

const signers = ({ headers }) =>
  headers.map((sent) => `${/Credential=(\w+)/.exec(sent.authorization)[1]} ${sent['x-amz-security-token']}`);

test("without keys, a container's role is used, and renewed when it has expired", async () => {
  const bucket = await startBucket();
  const lifetimes = [-1000, 3_600_000];
  let issued = 0;
  const role = createServer((_, response) => {
    const Expiration = new Date(Date.now() + lifetimes[issued]).toISOString();
    issued += 1;
    response.end(
      JSON.stringify({
        AccessKeyId: `key${issued}`,
        SecretAccessKey: 'secret',
        Token: `token${issued}`,
        Expiration,
      }),
    );
  }).listen(0, '127.0.0.1');
  await once(role, 'listening');
  onTestFinished(() => void role.close());
  vi.stubEnv('AWS_CONTAINER_CREDENTIALS_FULL_URI', `http://127.0.0.1:${role.address().port}/`);

  const write = writerTo({ url: bucket.settings.archive.s3.url });
  for (let count = 0; count < 3; count += 1) await write();
  expect(signers(bucket)).toEqual(['key1 token1', 'key2 token2', 'key2 token2']);
  expect(issued).toBe(2);
});

test('with no credentials anywhere, the error says so and nothing is sent', async () => {
  const bucket = await startBucket();
  await expect(writerTo({ url: bucket.settings.archive.s3.url })()).rejects.toThrow(
    '`archive.s3` has no keys',
  );
  expect(bucket.headers).toEqual([]);
  expect(() => writerTo({ url: bucket.settings.archive.s3.url, accessKeyId: 'key' })).toThrow(
    'expected both',
  );
});

test("a session token is sent, and a refusal names S3's code", async () => {
  const bucket = await startBucket();
  bucket.failure = [400, '<Error><Code>ExpiredToken</Code><Token-0>token</Token-0></Error>'];
  await expect(writerTo({ ...bucket.settings.archive.s3, sessionToken: 'token' })()).rejects.toThrow(
    'The archive cannot be written: the bucket answered 400 Bad Request (ExpiredToken).',
  );
  expect(signers(bucket)).toEqual(['key token']);
});

test.each([
  ['s3.eu-west-1.amazonaws.com', 'eu-west-1'],
  ['old-us-west-2.s3-ap-southeast-2.amazonaws.com', 'ap-southeast-2'],
  ['bucket.s3.dualstack.us-gov-west-1.amazonaws.com', 'us-gov-west-1'],
  ['bucket.vpce-1a2b.s3.eu-central-1.vpce.amazonaws.com', 'eu-central-1'],
  ['s3.cn-north-1.amazonaws.com.cn', 'cn-north-1'],
  ['logs-eu-west-1.s3.amazonaws.com', 'configured'],
  ['s3.eu-west-1.example.com', 'configured'],
])('the region of %s is %s', (host, region) => {
  expect(regionOf({ url: `https://${host}/prefix`, region: 'configured' })).toBe(region);
});
