import {
  Ban,
  Check,
  CircleSlash,
  Clock,
  Eye,
  Hourglass,
  type LucideIcon,
  Pause,
  Play,
  ShieldAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import {
  type OperationResult,
  type OperationStatus,
  type OperationSummary,
  resultLabels,
} from '@/contract/operation';

export const statusLooks: Record<OperationStatus, { label: string; tone: Tone; icon?: LucideIcon }> = {
  previewing: { label: 'Previewing', tone: 'neutral', icon: Hourglass },
  previewed: { label: 'Previewed', tone: 'neutral', icon: Eye },
  awaitingApproval: { label: 'Awaiting approval', tone: 'warn', icon: Clock },
  running: { label: 'Running', tone: 'info', icon: Play },
  paused: { label: 'Paused', tone: 'warn', icon: Pause },
  // Not green: it says that the console did its part, and only the result says whether that worked.
  completed: { label: 'Completed', tone: 'neutral', icon: Check },
  rejected: { label: 'Rejected', tone: 'neutral', icon: Ban },
  expired: { label: 'Expired', tone: 'neutral', icon: Clock },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: Ban },
  failed: { label: 'Failed', tone: 'bad' },
};

export const resultLooks: Record<OperationResult, { tone: Tone; icon?: LucideIcon }> = {
  waiting: { tone: 'info', icon: Hourglass },
  succeeded: { tone: 'good' },
  partial: { tone: 'warn' },
  failed: { tone: 'bad' },
  empty: { tone: 'neutral', icon: CircleSlash },
};

/** Nothing where the status says it already. */
export function ResultBadge({
  operation: { result, status, finishedAt },
}: {
  operation: OperationSummary;
}): ReactNode {
  if (!result || result === status || (result === 'waiting' && !finishedAt)) return null;
  return <Badge {...resultLooks[result]}>{resultLabels[result]}</Badge>;
}

/** The result and broken glass are shown wherever the status is. */
export function StatusBadge({
  operation,
  withoutResult,
}: {
  operation: OperationSummary;
  withoutResult?: boolean;
}): ReactNode {
  const { label, ...look } = statusLooks[operation.status];
  return (
    <span className="inline-flex flex-wrap gap-1 align-middle">
      <Badge {...look}>{label}</Badge>
      {!withoutResult && <ResultBadge operation={operation} />}
      {operation.brokenGlass && (
        <Badge tone={operation.brokenGlass.review ? 'neutral' : 'bad'} icon={ShieldAlert}>
          Broken glass
        </Badge>
      )}
    </span>
  );
}
