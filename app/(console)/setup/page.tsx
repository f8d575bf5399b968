import type { ReactNode } from 'react';
import { SetupScreen } from '@/components/setup/setup-screen';

export const metadata = { title: 'Setup' };

export default function SetupPage(): ReactNode {
  return <SetupScreen />;
}
