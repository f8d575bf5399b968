import { cookies } from 'next/headers';
import type { ReactNode } from 'react';
import { Shell } from '@/components/shell/shell';

export default async function ConsoleLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const hasSessionCookie = (await cookies()).getAll().some(({ name }) => name.endsWith('.session_token'));
  return <Shell likelySignedIn={hasSessionCookie}>{children}</Shell>;
}
