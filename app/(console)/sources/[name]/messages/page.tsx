import type { ReactNode } from 'react';
import { MessagesScreen } from '@/components/messages/messages-screen';

export const metadata = { title: 'Messages' };

export default async function MessagesPage({
  params,
}: {
  params: Promise<{ name: string }>;
}): Promise<ReactNode> {
  return <MessagesScreen name={decodeURIComponent((await params).name)} />;
}
