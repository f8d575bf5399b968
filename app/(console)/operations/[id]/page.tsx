import type { ReactNode } from 'react';
import { OperationScreen } from '@/components/operations/operation-screen';

export const metadata = { title: 'Operation' };

export default async function OperationPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  return <OperationScreen id={(await params).id} />;
}
