import { type ReactNode, useMemo, useState } from 'react';
import { DownloadButton } from '@/components/ui/download';
import { CodeBlock } from '@/components/ui/copy';
import { Notice } from '@/components/ui/notice';
import { Segmented } from '@/components/ui/tabs';
import { jsonTree } from '@/contract/json-tree';
import type { ShownValue } from '@/contract/message';
import { formatBytes } from '@/contract/quantities';
import { InvalidJson } from './invalid-json';
import { JsonView } from './json-view';
import { Section } from './section';

const views = [
  { value: 'tree', label: 'Tree' },
  { value: 'raw', label: 'Raw' },
] as const;

const encodingNotes = { text: '', utf8: ', binary, shown as UTF-8', hex: ', binary, shown as hex' };

export function ValueSection({
  title,
  value,
  downloadHref,
  mayBeProse,
}: {
  title: string;
  value: ShownValue;
  downloadHref?: string;
  /** It need not be JSON, however it begins. */
  mayBeProse?: boolean;
}): ReactNode {
  const { text, bytes, encoding, cut } = value;
  const [view, setView] = useState<'tree' | 'raw'>('tree');
  const parsed = useMemo(() => jsonTree(text), [text]);
  const tree = parsed?.children?.length && (cut || !parsed.cut) ? parsed : undefined;
  const actions = (
    <>
      {tree && <Segmented label={`${title} view`} options={views} value={view} onChange={setView} />}
      {downloadHref && (
        <DownloadButton size="sm" href={downloadHref}>
          Download
        </DownloadButton>
      )}
    </>
  );
  return (
    <Section title={title} note={formatBytes(bytes) + encodingNotes[encoding]} actions={actions}>
      {cut && (
        <Notice tone="info">
          Only its beginning is shown. {downloadHref ? 'The download' : 'An export'} has all of it.
        </Notice>
      )}
      {!mayBeProse && !tree && <InvalidJson value={value} />}
      {tree && view === 'tree' ? (
        <JsonView root={tree} label={`${title} as a tree`} />
      ) : (
        <CodeBlock code={text} label={`${title.toLowerCase()} text`} />
      )}
    </Section>
  );
}
