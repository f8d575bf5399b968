import { type Endpoint, type InputOf, type OutputOf, requestOf } from '@/contract/api/endpoint';
import { type EndpointName, endpoints } from '@/contract/api/endpoints';
import { errorBody, type FieldProblem } from '@/contract/errors';
import { basePath } from './base-path';
import { goToSignIn } from './sign-in-redirect';

export type Input<Name extends EndpointName> = InputOf<(typeof endpoints)[Name]>;
export type Output<Name extends EndpointName> = OutputOf<(typeof endpoints)[Name]>;

export class ApiError extends Error {
  constructor(
    /** 0 if no answer came. */
    readonly status: number,
    /** `unreachable` if the answer did not come from the console. */
    readonly code: string,
    message: string,
    readonly fields: FieldProblem[] = [],
  ) {
    super(message);
  }
}

async function errorOf(response: Response): Promise<ApiError> {
  const { data } = errorBody.safeParse(await response.json().catch(() => null));
  return data
    ? new ApiError(response.status, data.error.code, data.error.message, data.error.fields)
    : new ApiError(response.status, 'unreachable', `The console answered with HTTP ${response.status}.`);
}

/** Throws an ApiError unless the request succeeds. If it needs a session and has none, it goes to the sign-in page. */
export async function fetchApi(url: string, request?: RequestInit, isPublic = false): Promise<Response> {
  const response = await fetch(url, request).catch(() => {
    throw new ApiError(0, 'unreachable', 'The console cannot be reached.');
  });
  if (response.ok) return response;
  if (response.status === 401 && !isPublic) goToSignIn();
  throw await errorOf(response);
}

export async function callApi<Name extends EndpointName>(
  name: Name,
  input: Input<Name>,
  { signal, idempotencyKey }: { signal?: AbortSignal; idempotencyKey?: string } = {},
): Promise<Output<Name>> {
  const target: Endpoint = endpoints[name];
  const { url, body } = requestOf(target, input);
  const headers = new Headers();
  if (body !== undefined) headers.set('content-type', 'application/json');
  if (idempotencyKey) headers.set('idempotency-key', idempotencyKey);
  const request = { method: target.method, headers, body, signal };
  const response = await fetchApi(basePath + url, request, target.access === 'public');
  return (await response.json().catch(() => {
    throw new ApiError(0, 'unreachable', 'The connection to the console broke off.');
  })) as Output<Name>;
}

/** The address of an endpoint that answers with a file or a redirect. */
export function downloadUrl<Name extends EndpointName>(name: Name, input: Input<Name>): string {
  return basePath + requestOf<Endpoint>(endpoints[name], input).url;
}
