import { Ban, Clock, Eye, Hourglass, type LucideIcon, Pause, Play, ShieldAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import type { OperationStatus, OperationSummary } from '@/contract/operation';

export const statusLooks: Record<OperationStatus, { label: string; tone: Tone; icon?: LucideIcon }> = {
  previewing: { label: 'Previewing', tone: 'neutral', icon: Hourglass },
  previewed: { label: 'Previewed', tone: 'neutral', icon: Eye },
  awaitingApproval: { label: 'Awaiting approval', tone: 'warn', icon: Clock },
  running: { label: 'Running', tone: 'info', icon: Play },
  paused: { label: 'Paused', tone: 'warn', icon: Pause },
  completed: { label: 'Completed', tone: 'good' },
  rejected: { label: 'Rejected', tone: 'neutral', icon: Ban },
  expired: { label: 'Expired', tone: 'neutral', icon: Clock },
  cancelled: { label: 'Cancelled', tone: 'neutral', icon: Ban },
  failed: { label: 'Failed', tone: 'bad' },
};

/** Broken glass is flagged wherever the status is shown. */
export function StatusBadge({ operation }: { operation: OperationSummary }): ReactNode {
  const { label, ...look } = statusLooks[operation.status];
  return (
    <span className="inline-flex flex-wrap gap-1 align-middle">
      <Badge {...look}>{label}</Badge>
      {operation.brokenGlass && (
        <Badge tone={operation.brokenGlass.review ? 'neutral' : 'bad'} icon={ShieldAlert}>
          Broken glass
        </Badge>
      )}
    </span>
  );
}
