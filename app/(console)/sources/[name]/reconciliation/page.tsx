import type { ReactNode } from 'react';
import { ReconciliationScreen } from '@/components/reconciliation/reconciliation-screen';

export const metadata = { title: 'Reconciliation' };

export default async function ReconciliationPage({
  params,
}: {
  params: Promise<{ name: string }>;
}): Promise<ReactNode> {
  return <ReconciliationScreen name={decodeURIComponent((await params).name)} />;
}
