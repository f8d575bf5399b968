import { type ReactNode, useState } from 'react';
import { useApi, useApiMutation } from '@/components/api/hooks';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/copy';
import { DialogButton } from '@/components/ui/dialog-button';
import { Fact, Facts } from '@/components/ui/facts';
import { FigureValue } from '@/components/ui/figure';
import { FormDialog, ReasonField } from '@/components/ui/form-dialog';
import { Notice } from '@/components/ui/notice';
import { Prose } from '@/components/ui/prose';
import { Sentences } from '@/components/ui/sentences';
import { Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { Policy } from '@/contract/api/retention';
import { minute } from '@/contract/duration';
import { stateLabels } from '@/contract/states';
import { countOf } from '@/contract/wording';
import { PolicyBadge, policyLooks } from './policy-badge';

const example = 'retention:\n  keep: 7d\n  cron: "0 3 * * *"\n  timezone: UTC';

function Forecast({ source }: { source: string }): ReactNode {
  const forecast = useApi('getForecast', { name: source }, { staleTime: minute });
  return (
    <Fact label="Next run deletes">
      <Loaded
        query={forecast}
        loading={
          <span role="status" aria-label="Loading" className="text-muted">
            Counting…
          </span>
        }
      >
        {({ items }) =>
          items.map(({ state, rows }) => (
            <p key={state}>
              <FigureValue figure={rows} /> {stateLabels[state]} {rows.value === 1 ? 'row' : 'rows'}
            </p>
          ))
        }
      </Loaded>
    </Fact>
  );
}

function ForecastWarnings({ source }: { source: string }): ReactNode {
  const { data } = useApi('getForecast', { name: source }, { staleTime: minute });
  return data?.warnings?.map((warning) => (
    <Notice key={warning} tone="warn">
      {warning}
    </Notice>
  ));
}

function ApproveDialog(props: { source: string; policy: Policy; onClose: () => void }): ReactNode {
  // What is approved is what the dialog showed when it opened, even if the config changes meanwhile.
  const [policy] = useState(props.policy);
  const approve = useApiMutation('approvePolicy', { onSuccess: props.onClose });
  return (
    <FormDialog
      title={`Approve the policy of ${props.source}`}
      description="It then deletes rows on its schedule, without asking. An edit to it needs approval again."
      submitLabel="Approve the policy"
      request={approve}
      onSubmit={(valueOf) =>
        approve.mutate({
          name: props.source,
          hash: policy.hash,
          reason: valueOf('reason').trim() || undefined,
        })
      }
      onClose={props.onClose}
    >
      <Sentences sentences={policy.sentences} />
      <Facts>
        <Forecast source={props.source} />
      </Facts>
      <ForecastWarnings source={props.source} />
      <ReasonField optional />
    </FormDialog>
  );
}

export function PolicyCard({ source, policy }: { source: string; policy: Policy | null }): ReactNode {
  if (!policy) {
    return (
      <Card title="Policy" description={<PolicyBadge policy={null} />}>
        <p className="mb-3 text-muted">
          Nothing is deleted on a schedule. To change that, add a policy to this source in the config file. It
          runs once someone has approved it here.
        </p>
        <CodeBlock label="YAML" code={example} />
      </Card>
    );
  }
  const { status, problem, approval, nextRuns } = policy;
  const approve = status === 'awaitingApproval' && (
    <DialogButton size="sm" variant="primary" label="Approve…" unavailable={policy.approveUnavailable}>
      {(close) => <ApproveDialog source={source} policy={policy} onClose={close} />}
    </DialogButton>
  );
  return (
    <Card title="Policy" description={<PolicyBadge policy={policy} />} actions={approve}>
      <div className="flex flex-col gap-3">
        {problem && <Notice tone={policyLooks[status].tone}>{problem}</Notice>}
        <Sentences sentences={policy.sentences} />
        <hr />
        <Facts>
          <Forecast source={source} />
          <Fact label={approval ? 'Next runs' : 'Runs, if approved'}>
            {nextRuns.length === 0 && (
              <Prose>None is scheduled. Each call of `outbox-console purge run` starts one.</Prose>
            )}
            {nextRuns.map((time) => (
              <p key={time}>
                <Time value={time} exact />
              </p>
            ))}
          </Fact>
          {approval && (
            <Fact label="Approved">
              By {approval.by}, <Time value={approval.at} />, for up to {countOf(approval.mostRows, 'row')} a
              run
            </Fact>
          )}
        </Facts>
        <ForecastWarnings source={source} />
      </div>
    </Card>
  );
}
