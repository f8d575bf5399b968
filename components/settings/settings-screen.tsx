'use client';

import { Stethoscope } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { useIsFullAdmin, useSession } from '@/components/api/session';
import { LinkButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { sourcePath } from '@/contract/health';
import { ConfigCard } from './config-card';
import { People } from './people';
import { Tokens } from './tokens';

function Sources(): ReactNode {
  return (
    <Card title="Sources" description="Set in the config file" flush>
      <Loaded query={useApi('listSources', {})}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No sources" />
          ) : (
            <ul className="max-h-96 divide-y overflow-y-auto">
              {items
                .map(({ name }) => name)
                .sort()
                .map((name) => (
                  <li key={name} className="flex items-center justify-between gap-3 px-4 py-1.5">
                    <span className="truncate font-medium">{name}</span>
                    <LinkButton size="sm" icon={Stethoscope} href={sourcePath(name, '/doctor')}>
                      Doctor report<span className="sr-only"> of {name}</span>
                    </LinkButton>
                  </li>
                ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}

export function SettingsScreen(): ReactNode {
  const isFullAdmin = useIsFullAdmin();
  return (
    <Page title="Settings">
      <Loaded query={useSession()}>
        {() => (
          <>
            {isFullAdmin && <People />}
            <Tokens />
            {isFullAdmin && <ConfigCard />}
            <Sources />
          </>
        )}
      </Loaded>
    </Page>
  );
}
