import type { Footprint } from '@/contract/footprint';
import type { Preview, PreviewWarning } from '@/contract/operation';
import type { Sweep } from '@/db/schema/operations';

/** What one kind of dry run makes of its selection. The pace is added to it for all kinds alike. */
export interface DryRunResult {
  selected: number;
  footprint: Footprint;
  sweep?: Sweep;
  preview: Omit<Preview, 'at' | 'suggestedPace' | 'expectedSeconds'>;
  /** Waits for a search that may still be running. */
  lateWarnings?: () => Promise<PreviewWarning[]>;
}
