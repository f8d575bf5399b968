import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Tone } from '@/components/ui/tone';
import type { Policy } from '@/contract/api/retention';

export const policyLooks: Record<Policy['status'], { label: string; tone: Tone }> = {
  active: { label: 'Active', tone: 'good' },
  awaitingApproval: { label: 'Awaiting approval', tone: 'warn' },
  runAwaitingApproval: { label: 'A run awaits approval', tone: 'warn' },
  overdue: { label: 'Overdue', tone: 'bad' },
  failing: { label: 'Failing', tone: 'bad' },
};

export function PolicyBadge({ policy }: { policy: Policy | null }): ReactNode {
  if (!policy) return <Badge>No policy</Badge>;
  const { label, tone } = policyLooks[policy.status];
  return <Badge tone={tone}>{label}</Badge>;
}
