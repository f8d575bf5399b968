import type { ReactNode } from 'react';
import { Overview } from '@/components/health/overview';

export const metadata = { title: 'Overview' };

export default function OverviewPage(): ReactNode {
  return <Overview />;
}
