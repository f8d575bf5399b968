import type { ReactNode } from 'react';
import { DoctorScreen } from '@/components/doctor/doctor-screen';

export const metadata = { title: 'Doctor' };

export default async function DoctorPage({
  params,
}: {
  params: Promise<{ name: string }>;
}): Promise<ReactNode> {
  return <DoctorScreen name={decodeURIComponent((await params).name)} />;
}
