import { autoReplayFindings } from '@/core/auto-replay/auto-replay-findings';
import type { FindingProvider } from '@/core/context';
import { detachedPartitionFindings } from '@/core/operations/partitions/partition-findings';
import { reconciliationFindings } from '@/core/reconciliation/reconciliation-findings';
import { expiryFindings, lostChunkFindings } from '@/core/retention/archives/archive-findings';
import { policyFindings } from '@/core/retention/policy-findings';
import { voidedFindings } from '@/core/retention/voided-findings';

/** Listed here, so that health does not import the subjects that depend on it. */
export const findingProviders: FindingProvider[] = [
  policyFindings,
  autoReplayFindings,
  voidedFindings,
  lostChunkFindings,
  expiryFindings,
  detachedPartitionFindings,
  reconciliationFindings,
];
