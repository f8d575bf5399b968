import type { ReactNode } from 'react';
import { Overview } from '@/components/overview/overview';

export const metadata = { title: 'Overview' };

export default function OverviewPage(): ReactNode {
  return <Overview />;
}
