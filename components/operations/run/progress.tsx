import { Gauge, Pause, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { DecisionButton } from '@/components/operations/decisions/decision-button';
import { PaceField, paceOf } from '@/components/operations/decisions/pace-field';
import { useDecision } from '@/components/operations/decisions/use-decision';
import { describePace } from '@/components/operations/wording';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { DialogButton } from '@/components/ui/dialog-button';
import { Stat, Stats } from '@/components/ui/figure';
import { FormDialog } from '@/components/ui/form-dialog';
import { Meter } from '@/components/ui/meter';
import { ErrorNotice } from '@/components/ui/notice';
import type { Operation } from '@/contract/operation';
import { formatCount, formatSeconds } from '@/contract/quantities';
import { holdingBackPhrases, secondsFor } from '@/contract/speed';
import { Time } from '@/components/ui/time';
import { countOf } from '@/contract/wording';

function PaceDialog({ operation, onClose }: { operation: Operation; onClose: () => void }): ReactNode {
  const pace = useDecision('paceOperation', onClose);
  return (
    <FormDialog
      title="Change the pace"
      description="It takes effect within a batch. Going faster than was approved takes an approver."
      submitLabel="Set the pace"
      request={pace}
      onSubmit={(valueOf) => pace.mutate({ id: operation.id, rowsPerSecond: paceOf(valueOf) })}
      onClose={onClose}
    >
      <PaceField rowsPerSecond={operation.rowsPerSecond} />
    </FormDialog>
  );
}

export function Progress({ operation }: { operation: Operation }): ReactNode {
  const { id, status, counts, rowsPerSecond, speed, decisions, rolledBack } = operation;
  const paused = status === 'paused';
  const toggle = useDecision(paused ? 'resumeOperation' : 'pauseOperation');
  const refusal = paused ? decisions.resume : decisions.pause;
  const left = Math.max(0, counts.selected - counts.applied - counts.skipped - counts.unknown);
  const secondsLeft = paused ? null : secondsFor(left, rowsPerSecond, speed);
  const timeLeft = secondsLeft !== null && `${formatSeconds(secondsLeft)} at this pace`;
  // A run that is waiting for something else says so above the card.
  const holdingBack = !paused && !operation.statusReason && speed?.holdingBack;

  return (
    <Card
      title="Progress"
      description={rowsPerSecond === null ? 'No limit on the pace' : describePace(rowsPerSecond)}
    >
      <div className="flex flex-col gap-4">
        <Meter
          total={counts.selected}
          parts={[
            { count: counts.applied, tone: 'info' },
            { count: counts.skipped, tone: 'neutral' },
            { count: counts.unknown, tone: 'warn' },
          ]}
        />
        <Stats className="grid-cols-3 sm:grid-cols-4">
          <Stat label="Applied">{formatCount(counts.applied)}</Stat>
          <Stat label="To go" note={timeLeft}>
            {formatCount(left)}
          </Stat>
          <Stat label="Skipped">{formatCount(counts.skipped - rolledBack)}</Stat>
          {rolledBack > 0 && <Stat label="Rolled back">{formatCount(rolledBack)}</Stat>}
          {counts.unknown > 0 && <Stat label="Unknown">{formatCount(counts.unknown)}</Stat>}
        </Stats>
        {holdingBack && (
          <p className="text-muted">
            <span className="font-medium text-ink">Holding back</span> since{' '}
            <Time value={holdingBack.since} exact />, because {holdingBackPhrases[holdingBack.reason]}. It
            changes about {countOf(Math.ceil(speed.rowsPerSecond), 'row')} a second.
          </p>
        )}
        <ErrorNotice error={toggle.error} />
        <div className="flex flex-wrap items-center gap-2 max-md:*:grow">
          {refusal !== null ? (
            refusal && <p className="text-muted">{refusal}</p>
          ) : operation.stop ? (
            <DecisionButton operation={operation} decision="resume" icon={Play} />
          ) : (
            <Button
              variant={paused ? 'primary' : 'secondary'}
              icon={paused ? Play : Pause}
              busy={toggle.isPending}
              onClick={() => toggle.mutate({ id })}
            >
              {paused ? 'Resume' : 'Pause'}
            </Button>
          )}
          {decisions.pace === null && (
            <DialogButton label="Change pace…" icon={Gauge}>
              {(close) => <PaceDialog operation={operation} onClose={close} />}
            </DialogButton>
          )}
          <DecisionButton operation={operation} decision="cancel" />
        </div>
      </div>
    </Card>
  );
}
