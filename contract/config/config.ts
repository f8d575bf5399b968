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
    store: storeUrl.optional(),
    secret: z.string().min(16, 'expected at least 16 characters').optional(),
    /** The address that people open, for links and the origin check. Default: the one that is listened on. */
    publicUrl: z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// address' }).optional(),
    ...accessSettings,
    /** How long after a replica stops renewing its leases another replica takes over its work. */
    takeoverAfter: duration.refine((value) => value >= second, 'expected at least 1s').prefault('12s'),
    ...budgetSettings,
    /** Where before-images are kept. Default: in the store. */
    archive: archiveSettings.optional(),
    alerts: alertSettings.prefault({}),
    sources: z.record(sourceName, configuredSource, { error: 'expected a map from names to sources' }),
  })
  .superRefine(checkRenames)
  .superRefine(checkMembers)
  .superRefine(checkPurgeAges)
  .superRefine(checkGroupSources)
  .superRefine(checkAlertSources);
export type Config = z.infer<typeof configSchema>;
