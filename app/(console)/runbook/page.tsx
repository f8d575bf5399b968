import { readFile } from 'node:fs/promises';
import type { ReactNode } from 'react';
import { Runbook } from '@/components/health/runbook';

export const metadata = { title: 'Runbook' };

// The build copies the file in, so that it can be read when no other host can be reached.
const file = new URL('../../../docs/runbook.md', import.meta.url);

export default async function RunbookPage(): Promise<ReactNode> {
  return <Runbook text={await readFile(file, 'utf8')} />;
}
