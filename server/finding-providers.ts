import type { FindingProvider } from '@/core/context';
import { reconciliationFindings } from '@/core/reconciliation/reconciliation-findings';
import { expiryFindings, lostChunkFindings } from '@/core/retention/archives/archive-findings';
import { policyFindings } from '@/core/retention/policy-findings';

/** Listed here, so that health does not import the subjects that depend on it. */
export const findingProviders: FindingProvider[] = [
  policyFindings,
  lostChunkFindings,
  expiryFindings,
  reconciliationFindings,
];
