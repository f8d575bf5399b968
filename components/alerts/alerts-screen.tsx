'use client';

import { FileClock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Output } from '@/components/api/client';
import { useApi, useApiMutation } from '@/components/api/hooks';
import { useRoleRefusal } from '@/components/api/session';
import { Badge } from '@/components/ui/badge';
import { Button, LinkButton } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { capitalize } from '@/components/ui/format';
import { Link } from '@/components/ui/link';
import { ErrorNotice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { Time } from '@/components/ui/time';
import type { Alert, PastAlert, Silence } from '@/contract/api/alerts';
import { ReceiverRow } from './receiver-row';
import { Row } from './row';
import { SilenceButton } from './silence-button';
import { hour, minute } from '@/contract/duration';

const severityTones = { critical: 'bad', warning: 'warn' } as const;

function AlertRow({
  alert: { source, rule, severity, status, message, path, since },
  rules,
}: {
  alert: Alert;
  rules: string[];
}): ReactNode {
  const title = (
    <>
      <Badge tone={status === 'firing' ? severityTones[severity] : 'neutral'}>{capitalize(status)}</Badge>{' '}
      <Link href={path} className="link">
        {source}
      </Link>{' '}
      {message}
    </>
  );
  return (
    <Row
      title={title}
      note={
        <>
          {rule} · {severity} · began <Time value={since} />
        </>
      }
    >
      {status !== 'silenced' && <SilenceButton rules={rules} source={source} rule={rule} />}
    </Row>
  );
}

function SilenceRow({ id, source, rule, until, reason, by }: Silence): ReactNode {
  const end = useApiMutation('endSilence');
  const mayEnd = useRoleRefusal('operator', source) === null;
  return (
    <Row
      title={`${source}: ${rule ?? 'every rule'}`}
      note={
        <>
          “{reason}” · {by} · ends <Time value={until} />
        </>
      }
    >
      <ErrorNotice error={end.error} />
      {mayEnd && (
        <Button size="sm" busy={end.isPending} onClick={() => end.mutate({ name: source, id })}>
          End now
        </Button>
      )}
    </Row>
  );
}

function ResolvedRow({
  source,
  rule,
  message,
  firedAt,
  resolvedAt,
  resolution,
  since,
}: PastAlert): ReactNode {
  const around = (time: string, ms: number): string => new Date(Date.parse(time) + ms).toISOString();
  const range = { sources: source, from: around(since, -hour), to: around(resolvedAt ?? since, 15 * minute) };
  const note = (
    <>
      {rule} · fired <Time value={firedAt} /> · resolved <Time value={resolvedAt ?? ''} /> · {resolution}
    </>
  );
  return (
    <Row title={`${source}: ${message}`} note={note}>
      <Link href={`/post-mortem?${new URLSearchParams(range)}`} className="link whitespace-nowrap">
        Post-mortem
      </Link>
    </Row>
  );
}

function Alerts({ items, resolved, silences, rules, receivers }: Output<'listAlerts'>): ReactNode {
  const ruleNames = rules.map(({ name }) => name);
  return (
    <>
      <Card title="Now" flush>
        {items.length === 0 ? (
          <Empty title="No rule is firing" />
        ) : (
          <ul className="divide-y">
            {items.map((alert) => (
              <AlertRow key={alert.id} alert={alert} rules={ruleNames} />
            ))}
          </ul>
        )}
      </Card>
      {resolved.length > 0 && (
        <Card title="Resolved" flush>
          <ul tabIndex={0} className="max-h-96 divide-y overflow-y-auto -outline-offset-2">
            {resolved.map((alert) => (
              <ResolvedRow key={alert.id} {...alert} />
            ))}
          </ul>
        </Card>
      )}
      <Card
        title="Silences"
        description={silences.length === 0 && 'None'}
        actions={<SilenceButton rules={ruleNames} />}
        flush
      >
        {silences.length > 0 && (
          <ul className="divide-y">
            {silences.map((silence) => (
              <SilenceRow key={silence.id} {...silence} />
            ))}
          </ul>
        )}
      </Card>
      <Card
        title="Receivers"
        description={
          receivers.length === 0 &&
          'Alerts are not sent anywhere. Add Slack, PagerDuty or a webhook under alerts.receivers in the config.'
        }
        flush
      >
        {receivers.length > 0 && (
          <ul className="divide-y">
            {receivers.map((receiver) => (
              <ReceiverRow key={receiver.name} {...receiver} />
            ))}
          </ul>
        )}
      </Card>
      <Card title="Rules" flush>
        <ul className="divide-y">
          {rules.map(({ name, severity, sentence }) => (
            <Row key={name} title={name} note={sentence}>
              <Badge>{capitalize(severity)}</Badge>
            </Row>
          ))}
        </ul>
      </Card>
    </>
  );
}

export function AlertsScreen(): ReactNode {
  const postMortem = (
    <LinkButton href="/post-mortem" icon={FileClock} className="md:hidden">
      Post-mortem
    </LinkButton>
  );
  return (
    <Page title="Alerts" actions={postMortem}>
      <Loaded query={useApi('listAlerts', {}, { refetchInterval: 5000 })}>
        {(alerts) => <Alerts {...alerts} />}
      </Loaded>
    </Page>
  );
}
