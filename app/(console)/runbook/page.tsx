import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { ReactNode } from 'react';
import { Runbook } from '@/components/health/runbook';

export const metadata = { title: 'Runbook' };

// Not `new URL(…, import.meta.url)`, which the bundler would turn into an address for the browser.
const file = path.join(path.dirname(fileURLToPath(import.meta.url)), '../../../docs/runbook.md');

export default async function RunbookPage(): Promise<ReactNode> {
  return <Runbook text={await readFile(file, 'utf8')} />;
}
