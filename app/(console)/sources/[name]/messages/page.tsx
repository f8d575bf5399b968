import { HydrationBoundary } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { MessagesScreen } from '@/components/messages/messages-screen';
import { prefetchMessages } from '@/server/http/prefetch-messages';

export const metadata = { title: 'Messages' };

interface Props {
  params: Promise<{ name: string }>;
  searchParams: Promise<object>;
}

export default async function MessagesPage({ params, searchParams }: Props): Promise<ReactNode> {
  const name = decodeURIComponent((await params).name);
  return (
    <HydrationBoundary state={await prefetchMessages(name, await searchParams)}>
      <MessagesScreen name={name} />
    </HydrationBoundary>
  );
}
