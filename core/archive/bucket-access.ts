import type { Config } from '@/contract/config/config';

export type BucketSettings = NonNullable<Config['archive']>['s3'];

interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

/** A chain keeps its credentials until shortly before they expire. */
const chains = new WeakMap<BucketSettings, () => Promise<Credentials>>();

/** AWS refuses a signature for any region but the one in its host's name. */
export function regionOf({ url, region }: BucketSettings): string {
  const named = /[.-]([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com(?:\.cn)?$/.exec(
    new URL(url).hostname,
  );
  return named?.[1] ?? region;
}

export async function credentialsFor(settings: BucketSettings): Promise<Credentials> {
  const { accessKeyId, secretAccessKey = '', sessionToken } = settings;
  if (accessKeyId !== undefined) return { accessKeyId, secretAccessKey, sessionToken };
  // Loaded on first use, since most consoles never need it.
  const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
  const chain = chains.get(settings) ?? defaultProvider({ clientConfig: { region: regionOf(settings) } });
  chains.set(settings, chain);
  return chain().catch((error: Error) => {
    throw new Error(`\`archive.s3\` has no keys, and AWS's credential chain failed: ${error.message}`);
  });
}
