import { type Endpoint, type InputOf, type OutputOf, requestOf } from '@/contract/api/endpoint';
import { type EndpointName, endpoints } from '@/contract/api/endpoints';
import { errorBody } from '@/contract/errors';
import { basePath } from './base-path';
import { goToSignIn } from './sign-in-redirect';

export type Input<Name extends EndpointName> = InputOf<(typeof endpoints)[Name]>;
export type Output<Name extends EndpointName> = OutputOf<(typeof endpoints)[Name]>;

export class ApiError extends Error {
  constructor(
    /** 0 if no answer came. */
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

async function errorOf(response: Response): Promise<ApiError> {
  const { data } = errorBody.safeParse(await response.json().catch(() => null));
  return data
    ? new ApiError(response.status, data.error.code, data.error.message)
    : new ApiError(response.status, 'unreachable', `The console answered with HTTP ${response.status}.`);
}

export async function callApi<Name extends EndpointName>(
  name: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Output<Name>> {
  const target: Endpoint = endpoints[name];
  const { url, body } = requestOf(target, input);
  const headers = body === undefined ? undefined : { 'content-type': 'application/json' };
  const response = await fetch(basePath + url, { method: target.method, headers, body, signal }).catch(() => {
    throw new ApiError(0, 'unreachable', 'The console cannot be reached.');
  });
  if (response.ok) return (await response.json()) as Output<Name>;
  if (response.status === 401 && target.access !== 'public') goToSignIn();
  throw await errorOf(response);
}

/** The address of an endpoint that answers with a file or a redirect. */
export function downloadUrl<Name extends EndpointName>(name: Name, input: Input<Name>): string {
  return basePath + requestOf<Endpoint>(endpoints[name], input).url;
}
