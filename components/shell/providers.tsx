'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { NuqsAdapter } from 'nuqs/adapters/next/app';
import { type ReactNode, useState } from 'react';
import { ApiError } from '@/components/api/client';

const retriesByStatus: Record<number, number> = { 0: 1, 429: 3 };

function createQueryClient(): QueryClient {
  return new QueryClient({
    defaultOptions: {
      queries: {
        staleTime: 1000,
        // Offline, a request must fail and be shown as stale, rather than wait in silence.
        networkMode: 'always',
        // Retry only if no answer came, or the console was busy. Repeating a query that timed out would add load to a struggling source.
        retry: (failures, error) =>
          error instanceof ApiError && failures < (retriesByStatus[error.status] ?? 0),
      },
      // An approval must never be queued, to be sent when the network is back.
      mutations: { networkMode: 'always' },
    },
  });
}

export function Providers({ children }: { children: ReactNode }): ReactNode {
  const [client] = useState(createQueryClient);
  return (
    <QueryClientProvider client={client}>
      <NuqsAdapter>{children}</NuqsAdapter>
    </QueryClientProvider>
  );
}
