'use client';

import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/copy';
import { Loaded } from '@/components/ui/states';
import { CheckCard } from './check-card';
import { InboxCard } from './inbox-card';

const example = `inboxes:
  billing:
    url: \${BILLING_URL}
    table: inbox
    messageId: message_id
    consumedAt: consumed_at
checks:
  paid-without-event:
    sql: select id from orders where ...`;

export function ReconciliationScreen({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useApi('getReconciliation', { name }, { refetchInterval: 5000 })}>
      {({ inboxes, checks }) => (
        <>
          {inboxes.map((inbox) => (
            <InboxCard key={inbox.name} source={name} inbox={inbox} />
          ))}
          {checks.map((check) => (
            <CheckCard key={check.name} {...check} />
          ))}
          {inboxes.length + checks.length === 0 && (
            <Card title="This source names no inboxes or checks">
              <p className="mb-3 text-muted">
                An inbox shows which sent messages were never consumed. A check is a query whose rows are
                violations. Both go under the source in the config.
              </p>
              <CodeBlock code={example} label="Example settings" />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}
