import { z } from 'zod';
import { duration, second } from '@/contract/duration';
import { accessSettings, checkGroupSources } from './access';
import { alertSettings, checkAlertSources } from './alerts';
import { budgetSettings } from './budgets';
import { archiveSettings } from './retention';
import { checkMembers, checkPurgeAges, checkRenames, configuredSource, sourceName } from './source';
import { storeUrl } from './values';

export const configSchema = z
  .strictObject({
    store: storeUrl
      .optional()
      .describe(
        "The URL of the console's own database. Without it, a private PostgreSQL runs in the data directory.",
      ),
    secret: z
      .string()
      .min(16, 'expected at least 16 characters')
      .optional()
      .describe('Signs cookies and the audit chain. A private store makes its own.'),
    publicUrl: z
      .url({ protocol: /^https?$/, error: 'expected an http:// or https:// address' })
      .optional()
      .describe('The address at which people open the console, for links and cookies.'),
    ...accessSettings,
    takeoverAfter: duration
      .refine((value) => value >= second, 'expected at least 1s')
      .prefault('12s')
      .describe('How long a silent replica keeps its work.'),
    ...budgetSettings,
    archive: archiveSettings.optional().describe('Keeps the archive outside the store.'),
    alerts: alertSettings.prefault({}).describe('Who is told of what.'),
    sources: z
      .record(sourceName, configuredSource, { error: 'expected a map from names to sources' })
      .describe('The outboxes, by name.'),
  })
  .superRefine(checkRenames)
  .superRefine(checkMembers)
  .superRefine(checkPurgeAges)
  .superRefine(checkGroupSources)
  .superRefine(checkAlertSources);
export type Config = z.infer<typeof configSchema>;
