import type { Endpoint } from '@/contract/api/endpoint';
import { ConsoleError } from '@/contract/errors';
import { textAt } from '@/contract/json-spans';
import { limits } from '@/contract/limits';

function refuseAbove(bytes: number): void {
  if (bytes <= limits.requestBodyBytes) return;
  throw new ConsoleError(
    'too-large',
    `The request body is larger than ${limits.requestBodyBytes / 2 ** 20} MiB.`,
  );
}

async function readBody(request: Request): Promise<string> {
  refuseAbove(Number(request.headers.get('content-length')));
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (request.body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    refuseAbove(bytes);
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
export async function readInput(request: Request, { verbatim = [] }: Endpoint): Promise<object> {
  if (request.method === 'GET' || request.method === 'HEAD')
    return Object.fromEntries([...new URL(request.url).searchParams].filter(([, value]) => value !== ''));
  const body = await readBody(request);
  const input = parseObject(body) as Record<string, Record<string, unknown> | null | undefined>;
  for (const [parent, key] of verbatim) {
    const holder = input[parent];
    if (holder && Array.isArray(holder[key])) holder[key] = textAt(body, [parent, key]);
  }
  return input;
}

export function readIdempotencyKey(headers: Headers): string | undefined {
  const key = headers.get('idempotency-key') ?? undefined;
  if (key === undefined || /^[ -~]{1,255}$/.test(key)) return key;
  throw new ConsoleError('invalid-input', 'An Idempotency-Key is 1 to 255 printable ASCII characters.');
}
