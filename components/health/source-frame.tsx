'use client';

import { useSelectedLayoutSegment } from 'next/navigation';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { LinkButton } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { Tabs } from '@/components/ui/tabs';
import { Time } from '@/components/ui/time';
import { type SourceHealth, sourcePath } from '@/contract/health';
import { countOf } from '@/contract/wording';
import { levels } from './levels';
import { ReadNowButton } from './read-now-button';
import { useHealth } from './use-health';

const tabs = [
  { segment: null, label: 'Health' },
  { segment: 'messages', label: 'Messages' },
  { segment: 'reconciliation', label: 'Reconciliation' },
  { segment: 'doctor', label: 'Doctor' },
];

function Badges({
  health: { verdict, writable, preset, presetRun, members, labels },
}: {
  health: SourceHealth;
}): ReactNode {
  const { tone, label } = levels[verdict.level];
  return (
    <>
      <Badge tone={tone}>{label}</Badge>
      {members && <Badge>{countOf(members.count, 'member')}</Badge>}
      {preset && <Badge>{presetRun ? preset : `${preset} · preset not run`}</Badge>}
      {!writable && <Badge>Read-only</Badge>}
      {Object.entries(labels).map((pair) => (
        <Link
          key={pair[0]}
          href={`/?${new URLSearchParams({ label: pair.join('=') })}`}
          className="link max-w-full truncate py-1 text-xs"
        >
          {pair.join('=')}
        </Link>
      ))}
    </>
  );
}

function TableAndReadTime({ health }: { health?: SourceHealth }): ReactNode {
  return (
    <p className="min-h-5 wrap-anywhere">
      <span className="font-mono text-xs">{health?.table}</span>
      {health?.sampledAt && (
        <>
          {' · read '}
          <Time value={health.sampledAt} />
        </>
      )}
    </p>
  );
}

/** The heading and the tabs that all of a source's pages share. */
export function SourceFrame({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const { data: health, error } = useHealth(name);
  const current = useSelectedLayoutSegment();
  const parent = { href: '/', label: 'Overview' };
  if (error?.code === 'not-found') {
    return (
      <Page title={name} parent={parent}>
        <Empty title={error.message} action={<LinkButton href="/">See all sources</LinkButton>} />
      </Page>
    );
  }
  return (
    <Page
      title={name}
      parent={health?.group ? { href: sourcePath(health.group), label: health.group } : parent}
      badges={health && <Badges health={health} />}
      description={<TableAndReadTime health={health} />}
      actions={health && current === null && <ReadNowButton health={health} />}
    >
      <Tabs
        label="Source"
        tabs={tabs.map(({ segment, label }) => ({
          href: sourcePath(name, segment ? `/${segment}` : ''),
          label,
          current: segment === current,
        }))}
      />
      {children}
    </Page>
  );
}
