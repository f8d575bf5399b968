import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SourceFrame } from '@/components/health/source-frame';

interface Props {
  params: Promise<{ name: string }>;
  children: ReactNode;
}

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const name = decodeURIComponent((await params).name);
  return { title: { default: name, template: `%s · ${name} · Outbox Console` } };
}

export default async function SourceLayout({ params, children }: Props): Promise<ReactNode> {
  return <SourceFrame name={decodeURIComponent((await params).name)}>{children}</SourceFrame>;
}
