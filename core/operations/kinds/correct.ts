import { correctsHeader } from '@/contract/content-change';
import type { PreviewWarning } from '@/contract/operation';
import type { Context } from '@/core/context';
import { repeatWarnings } from '@/core/operations/dry-run/history-warnings';
import { sourceOf, type StoredOperation } from '@/core/operations/stored-operation';
import { frozenSet } from '@/core/operations/strategies/frozen-set/frozen-set';
import type { Kind } from './kind';
import { relayWarnings, replay } from './replay';

function consumerWarning(context: Context, operation: StoredOperation): PreviewWarning {
  const link = sourceOf(context, operation).settings.columns.headers
    ? `The header \`${correctsHeader}\` names the original.`
    : 'The source maps no headers, so nothing tells them that it is a correction.';
  return {
    code: 'duplicates',
    message: `Consumers have had the original, and will handle each correction as a new message. ${link}`,
  };
}

export const correct: Kind = {
  ...replay,
  repair: 'correct',
  strategy: () => frozenSet({ repair: 'correct' }),
  warnings: async (context, operation) => [
    consumerWarning(context, operation),
    ...(await relayWarnings(context, operation)),
    ...(await repeatWarnings(
      context,
      operation,
      'corrected before. Consumers would get a second correction.',
    )),
  ],
};
