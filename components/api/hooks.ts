import {
  useMutation,
  type UseMutationResult,
  useQuery,
  useQueryClient,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import type { EndpointName } from '@/contract/api/endpoints';
import { type ApiError, callApi, type Input, type Output } from './client';
import { sendOnce } from './send-once';

export type ApiQuery<Data> = UseQueryResult<Data, ApiError>;

export function useApi<Name extends EndpointName>(
  name: Name,
  input: Input<Name>,
  options?: Omit<UseQueryOptions<Output<Name>, ApiError>, 'queryKey' | 'queryFn'>,
): ApiQuery<Output<Name>> {
  return useQuery({
    queryKey: [name, input],
    queryFn: ({ signal }) => callApi(name, input, { signal }),
    ...options,
  });
}

interface MutationOptions<Name extends EndpointName> {
  onSuccess?: (output: Output<Name>, input: Input<Name>) => unknown;
  /** Set it to false if the user is about to leave the screen, so that its lists are not fetched for nothing. */
  refetch?: boolean;
}

/** Refetches everything on the screen afterwards, even after an error, which may mean that the screen is out of date. */
export function useApiMutation<Name extends EndpointName>(
  name: Name,
  { onSuccess, refetch = true }: MutationOptions<Name> = {},
): UseMutationResult<Output<Name>, ApiError, Input<Name>> {
  const queries = useQueryClient();
  return useMutation({
    mutationFn: (input) => sendOnce(name, input),
    onSuccess,
    onSettled: () =>
      void queries.invalidateQueries({
        refetchType: refetch ? 'active' : 'none',
        predicate: ({ meta }) => !meta?.outlastsMutations,
      }),
  });
}
