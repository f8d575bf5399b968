import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { capitalize } from '@/components/ui/format';
import type { Tone } from '@/components/ui/tone';
import { type State, stateLabels } from '@/contract/states';

const stateTones: Partial<Record<State, Tone>> = {
  dead: 'bad',
  retrying: 'warn',
  inFlight: 'info',
  sent: 'good',
};

export function StateBadge({ state }: { state: State | null }): ReactNode {
  return state ? (
    <Badge tone={stateTones[state]}>{capitalize(stateLabels[state])}</Badge>
  ) : (
    <Badge>No state</Badge>
  );
}
