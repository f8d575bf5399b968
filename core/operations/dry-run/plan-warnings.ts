import type { PreviewWarning } from '@/contract/operation';
import type { Plan } from '@/outbox/changes';

/** What the grants and the triggers mean for a plan's statements. */
export function planWarnings({ missingGrants, triggers }: Plan): PreviewWarning[] {
  const warnings = triggers.map(({ event, table, names }): PreviewWarning => ({
    code: 'triggers',
    count: names.length,
    message: `The ${event} on ${table} fires triggers, whose effects no dry run can show: ${names.join(', ')}.`,
  }));
  if (missingGrants.length === 0) return warnings;
  const sql = missingGrants.join(' ');
  const message = `The run will fail unless the table's owner first runs: ${sql}`;
  return [{ code: 'missing-privileges', message, sql }, ...warnings];
}
