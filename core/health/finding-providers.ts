import type { Finding } from '@/contract/health';
import type { Context } from '@/core/context';
import { reconciliationFindings } from '@/core/reconciliation/reconciliation-findings';
import { policyFindings } from '@/core/retention/policy-findings';

/**
 * Findings of another subject, for the named sources. It runs on each request for health, so it reads the store
 * alone, with one query however many sources there are.
 */
export type FindingProvider = (
  context: Context,
  sources: string[],
) => Promise<(Finding & { source: string })[]>;

export const findingProviders: FindingProvider[] = [policyFindings, reconciliationFindings];
