import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useApi, useApiMutation } from '@/components/api/hooks';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { ErrorNotice, Notice } from '@/components/ui/notice';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { Reload, ReplicaConfig } from '@/contract/api/config';
import { describeChanges } from '@/contract/config/describe-changes';
import { second } from '@/contract/duration';

const triggers: Record<Reload['trigger'], string> = {
  signal: 'on SIGHUP',
  request: 'on request',
  watch: 'after its files changed',
};
const mostChanges = 10;

function LastReload({ reload: { at, trigger, changes, problem } }: { reload: Reload }): ReactNode {
  const when = (
    <>
      <Time value={at} />, {triggers[trigger]}
    </>
  );
  if (!changes)
    return (
      <Notice tone="bad" title={<>A reload was refused {when}. The earlier config keeps running.</>}>
        <pre className="mt-1 font-mono text-xs whitespace-pre-wrap">{problem}</pre>
      </Notice>
    );
  const lines = describeChanges(changes);
  return (
    <div className="text-muted">
      Reloaded {when}. {lines.length === 0 && 'Nothing had changed.'}
      {lines.length > 0 && (
        <ul className="list-disc pl-5 wrap-anywhere">
          {lines.slice(0, mostChanges).map((line) => (
            <li key={line}>{line}</li>
          ))}
          {lines.length > mostChanges && <li>And {lines.length - mostChanges} more, in the audit log</li>}
        </ul>
      )}
    </div>
  );
}

function Replica({ replica }: { replica: ReplicaConfig }): ReactNode {
  const { name, file, watching, version, loadedAt, lastReload, reloading } = replica;
  return (
    <li className="space-y-1.5 px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="font-medium wrap-anywhere">{name}</span>
        {reloading && <Badge>Reloading</Badge>}
        {watching && <Badge>Watches its files</Badge>}
        <span className="min-w-0 text-muted wrap-anywhere">
          {file ?? 'No config file'}, version <code>{version}</code>, loaded <Time value={loadedAt} />
        </span>
      </div>
      {lastReload && <LastReload reload={lastReload} />}
    </li>
  );
}

export function ConfigCard(): ReactNode {
  const query = useApi('getConfigState', {}, { refetchInterval: 5 * second });
  const reload = useApiMutation('reloadConfig');
  const button = query.data?.replicas.some(({ file }) => file !== null) && (
    <Button size="sm" icon={RefreshCw} busy={reload.isPending} onClick={() => reload.mutate({})}>
      Reload the config
    </Button>
  );
  // A refusal is shown under each replica that made it.
  const failure = reload.error?.code === 'conflict' ? null : reload.error;
  return (
    <Card title="Config" description="What each replica runs" actions={button} flush>
      <Loaded query={query}>
        {({ replicas }) => (
          <>
            <div className="space-y-2 px-4 pt-3 empty:hidden">
              <ErrorNotice error={failure} />
              {new Set(replicas.map(({ version }) => version)).size > 1 && (
                <Notice tone="warn">
                  The replicas run different configs. Give them the same files, and reload.
                </Notice>
              )}
            </div>
            <ul className="divide-y">
              {replicas.map((replica) => (
                <Replica key={replica.id} replica={replica} />
              ))}
            </ul>
          </>
        )}
      </Loaded>
    </Card>
  );
}
