import type { ReactNode } from 'react';
import { useApiMutation } from '@/components/api/hooks';
import { useIsFullAdmin } from '@/components/api/session';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Time } from '@/components/ui/time';
import type { ReceiverStatus } from '@/contract/api/alerts';
import { countOf } from '@/contract/wording';
import { Row } from './row';

const receiverTypes = { slack: 'Slack', pagerDuty: 'PagerDuty', webhook: 'Signed webhook' };

function LastFailure({
  at,
  problem,
  answer,
  recoveredAt,
}: NonNullable<ReceiverStatus['lastFailure']>): ReactNode {
  return (
    <span className="block">
      Last failed <Time value={at} />
      {recoveredAt ? `, and has accepted a notice since. ${problem}` : '.'}{' '}
      {answer && <code className="text-xs">{answer}</code>}
    </span>
  );
}

export function ReceiverRow({ name, type, waiting, problem, lastFailure }: ReceiverStatus): ReactNode {
  const test = useApiMutation('testReceiver');
  const outcome = test.data && `The test notice was ${test.data.accepted ? 'accepted' : 'not accepted'}.`;
  const note = (
    <>
      {[receiverTypes[type], problem].filter(Boolean).join(' · ')}
      {lastFailure && <LastFailure {...lastFailure} />}
      <span role="status" className="block">
        {test.error?.message ?? outcome}
      </span>
    </>
  );
  const isFailing = !!lastFailure && !lastFailure.recoveredAt;
  return (
    <Row title={name} note={note}>
      <span className="flex shrink-0 items-center gap-2 max-sm:flex-col max-sm:items-end">
        <Badge tone={problem ? 'bad' : 'neutral'}>
          {waiting > 0 ? `${countOf(waiting, 'notice')} waiting` : isFailing ? 'Failing' : 'Nothing waiting'}
        </Badge>
        {useIsFullAdmin() && (
          <Button
            size="sm"
            title="Sends a real notice and resolves it at once. It may page someone."
            busy={test.isPending}
            onClick={() => test.mutate({ receiver: name })}
          >
            Send a test
          </Button>
        )}
      </span>
    </Row>
  );
}
