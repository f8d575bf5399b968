import { useQueryClient } from '@tanstack/react-query';
import type { Output } from '@/components/api/client';
import { useApiMutation } from '@/components/api/hooks';
import type { EndpointName } from '@/contract/api/endpoints';
import type { Operation } from '@/contract/operation';

type AnswersWithOperation = {
  [Name in EndpointName]: Output<Name> extends Operation ? Name : never;
}[EndpointName];

/** A request that answers with the operation, which its page then shows at once. */
export function useDecision<Name extends AnswersWithOperation>(
  name: Name,
  onSuccess?: (operation: Operation) => unknown,
): ReturnType<typeof useApiMutation<Name>> {
  const queries = useQueryClient();
  return useApiMutation(name, {
    refetch: name !== 'startOperation',
    onSuccess: (output) => {
      const operation = output as Operation;
      queries.setQueryData(['getOperation', { id: operation.id }], operation);
      onSuccess?.(operation);
    },
  });
}
