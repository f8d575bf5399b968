import { ConsoleError } from '@/contract/errors';

const largestBodyBytes = 2 * 1024 * 1024;

async function readBody(request: Request): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (request.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > largestBodyBytes)
      throw new ConsoleError('too-large', 'The request body is larger than 2 MiB.');
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function parseObject(body: string): object {
  let value: unknown;
  try {
    value = JSON.parse(body.trim() || '{}');
  } catch {
    throw new ConsoleError('invalid-input', 'The request body is not valid JSON.');
  }
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw new ConsoleError('invalid-input', 'The request body must be a JSON object.');
}

/** The query of a GET, where an empty parameter counts as absent, or the JSON body of anything else. */
export async function readInput(request: Request): Promise<object> {
  if (request.method !== 'GET' && request.method !== 'HEAD') return parseObject(await readBody(request));
  return Object.fromEntries([...new URL(request.url).searchParams].filter(([, value]) => value !== ''));
}
