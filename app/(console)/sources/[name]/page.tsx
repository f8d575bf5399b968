import type { ReactNode } from 'react';
import { SourceScreen } from '@/components/health/source-screen';

export default async function SourcePage({
  params,
}: {
  params: Promise<{ name: string }>;
}): Promise<ReactNode> {
  return <SourceScreen name={decodeURIComponent((await params).name)} />;
}
