import { Download } from 'lucide-react';
import { DropdownMenu } from 'radix-ui';
import type { ReactNode } from 'react';
import { downloadUrl } from '@/components/api/client';
import { Button } from '@/components/ui/button';
import { DownloadFailure, useDownload } from '@/components/ui/download';
import type { Matching } from './use-listing';

const formats = [
  { format: 'ndjson', label: 'NDJSON', hint: 'exact' },
  { format: 'csv', label: 'CSV', hint: 'for a spreadsheet' },
] as const;

/** Exports the rows with these ids, or else all that match. */
export function ExportMenu({ matching, ids }: { matching: Matching; ids?: string[] }): ReactNode {
  const rows = ids ? { name: matching.name, state: matching.state, ids: JSON.stringify(ids) } : matching;
  const download = useDownload();
  return (
    <DropdownMenu.Root modal={false}>
      <DownloadFailure download={download}>
        <DropdownMenu.Trigger asChild>
          <Button size="sm" icon={Download} busy={download.isPending}>
            <span className="max-md:sr-only">Export</span>
          </Button>
        </DropdownMenu.Trigger>
      </DownloadFailure>
      <DropdownMenu.Content
        align="end"
        sideOffset={4}
        className="z-20 rounded-md border bg-surface p-1 shadow-lg"
      >
        {formats.map(({ format, label, hint }) => (
          <DropdownMenu.Item
            key={format}
            disabled={download.isPending}
            onSelect={() => download.mutate(downloadUrl('exportMessages', { ...rows, format }))}
            className="flex h-8 cursor-pointer items-center justify-between gap-6 rounded px-2 outline-none data-disabled:opacity-50 data-highlighted:bg-accent-soft"
          >
            {label} <span className="text-xs text-muted">{hint}</span>
          </DropdownMenu.Item>
        ))}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}
