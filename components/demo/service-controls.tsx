import type { ReactNode } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Link } from '@/components/ui/link';
import { ErrorNotice } from '@/components/ui/notice';
import type { DemoService } from '@/contract/api/demo';

export function ServiceControls({
  service,
  disabled,
}: {
  service: DemoService;
  disabled: boolean;
}): ReactNode {
  const { name, relayRunning, brokerUp } = service;
  const change = useApiMutation('switchDemoService');
  const poison = useApiMutation('poisonDemoService');
  const look = { size: 'sm', className: 'grow', disabled } as const;
  return (
    <div role="group" aria-label={name} className="flex flex-col gap-1.5 border-t pt-2">
      <div className="flex min-h-6 items-center gap-1.5">
        <Link href={`/sources/${name}`} className="link mr-auto font-medium">
          {name}
        </Link>
        {!relayRunning && <Badge tone="warn">Relay stopped</Badge>}
        {!brokerUp && <Badge tone="bad">Broker broken</Badge>}
      </div>
      <div className="flex gap-1.5">
        <Button {...look} onClick={() => change.mutate({ name, relayRunning: !relayRunning })}>
          {relayRunning ? 'Stop relay' : 'Start relay'}
        </Button>
        <Button {...look} onClick={() => change.mutate({ name, brokerUp: !brokerUp })}>
          {brokerUp ? 'Break broker' : 'Mend broker'}
        </Button>
        <Button {...look} busy={poison.isPending} onClick={() => poison.mutate({ name })}>
          Poison one
        </Button>
      </div>
      <p role="status" className="text-xs text-muted empty:sr-only">
        {poison.isSuccess && 'Wrote a message that the broker refuses, and another that waits behind it.'}
      </p>
      <ErrorNotice error={change.error ?? poison.error} />
    </div>
  );
}
