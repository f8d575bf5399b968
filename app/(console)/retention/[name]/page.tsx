import type { ReactNode } from 'react';
import { SourceRetentionScreen } from '@/components/retention/source-retention-screen';

export const metadata = { title: 'Retention' };

export default async function SourceRetentionPage({
  params,
}: {
  params: Promise<{ name: string }>;
}): Promise<ReactNode> {
  return <SourceRetentionScreen name={decodeURIComponent((await params).name)} />;
}
