import { type ReactNode, useState } from 'react';
import { useApi, useApiMutation } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { OperationLinks } from '@/components/operations/operation-links';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { Fact, Facts } from '@/components/ui/facts';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';
import { Link } from '@/components/ui/link';
import { Notice } from '@/components/ui/notice';
import { Sentences } from '@/components/ui/sentences';
import { Time } from '@/components/ui/time';
import type { Tone } from '@/components/ui/tone';
import type { AutoReplay } from '@/contract/api/auto-replay';
import { sourcePath } from '@/contract/health';
import { countOf } from '@/contract/wording';

const looks: Record<AutoReplay['status'], { label: string; tone: Tone }> = {
  active: { label: 'Active', tone: 'good' },
  awaitingApproval: { label: 'Awaiting approval', tone: 'warn' },
  backingOff: { label: 'Backing off', tone: 'info' },
  failing: { label: 'Failing', tone: 'bad' },
  gaveUp: { label: 'Needs a person', tone: 'bad' },
};

const decisions = {
  approveAutoReplay: {
    verb: 'Approve',
    description: 'It then replays rows without asking. An edit to it needs approval again.',
  },
  withdrawAutoReplay: { verb: 'Withdraw', description: 'It stops at once, and its open run is cancelled.' },
};

interface RuleProps {
  source: string;
  rule: AutoReplay;
}

function DecisionDialog(
  props: RuleProps & { decision: keyof typeof decisions; onClose: () => void },
): ReactNode {
  // What is decided on is what the dialog showed when it opened, even if the config changes meanwhile.
  const [{ hash, sentences }] = useState(props.rule);
  const { verb, description } = decisions[props.decision];
  const request = useApiMutation(props.decision, { onSuccess: props.onClose });
  return (
    <FormDialog
      title={`${verb} this rule of ${props.source}`}
      description={description}
      submitLabel={`${verb} the rule`}
      request={request}
      onSubmit={(valueOf) =>
        request.mutate({ name: props.source, hash, reason: valueOf('reason').trim() || undefined })
      }
      onClose={props.onClose}
    >
      <Sentences sentences={sentences} />
      <ReasonField optional />
    </FormDialog>
  );
}

function RuleCard({ source, rule }: RuleProps): ReactNode {
  const { q, status, problem, approval, rows, nextRun, runs } = rule;
  const { label, tone } = looks[status];
  const roleRefusal = useRoleRefusal('operator', source);
  const decision = approval ? 'withdrawAutoReplay' : 'approveAutoReplay';
  const action = (
    <DialogButton
      key={decision}
      size="sm"
      variant={approval ? undefined : 'primary'}
      label={`${decisions[decision].verb}…`}
      unavailable={approval ? roleRefusal : rule.approveUnavailable}
    >
      {(close) => <DecisionDialog source={source} rule={rule} decision={decision} onClose={close} />}
    </DialogButton>
  );
  return (
    <Card title="Automatic replay" description={<Badge tone={tone}>{label}</Badge>} actions={action}>
      <div className="flex flex-col gap-3">
        {problem && status !== 'awaitingApproval' && <Notice tone={tone}>{problem}</Notice>}
        <Sentences sentences={rule.sentences} />
        <Facts>
          <Fact label="Matching rows">
            <Link
              href={sourcePath(source, `/messages?${new URLSearchParams({ state: 'dead', q })}`)}
              className="link"
            >
              {rows
                ? countOf(rows.ready + rows.exhausted + rows.outOfOrder, 'dead row')
                : 'See the dead rows'}
            </Link>
            {rows && (
              <>
                , read <Time value={rows.at} />
              </>
            )}
          </Fact>
          {nextRun && (
            <Fact label="Next run">
              Not before <Time value={nextRun} exact />
            </Fact>
          )}
          {approval && (
            <Fact label="Approved">
              By {approval.by}, <Time value={approval.at} />
            </Fact>
          )}
        </Facts>
        {runs.length > 0 && <OperationLinks operations={runs} />}
      </div>
    </Card>
  );
}

/** A card for each of the source's rules, and nothing if it has none. */
export function AutoReplayRules({ source, refreshMs }: { source: string; refreshMs: number }): ReactNode {
  const { data } = useApi(
    'listAutoReplay',
    { name: source },
    { refetchInterval: ({ state }) => state.data?.items.length !== 0 && refreshMs },
  );
  return data?.items.map((rule) => <RuleCard key={rule.hash} source={source} rule={rule} />);
}
