import { type Check, type DoctorReport, severities } from '@/contract/api/doctor';
import { defaultMaxConnections } from '@/contract/config/budgets';
import type { Source } from '@/core/sources/source';
import type { Demand } from '@/outbox/server';

/** Checks a source against its database, worst first. It needs no store. */
export async function examineSource(
  { name, settings, outbox }: Source,
  now: Date,
  demand: Demand = { maxConnections: defaultMaxConnections },
): Promise<DoctorReport> {
  const assumptions = settings.assumptions.map((message): Check => ({
    code: 'assumptions',
    severity: 'note',
    message,
    sql: null,
  }));
  const checks = [...(await outbox.doctor(demand)), ...assumptions];
  checks.sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));
  return { name, checkedAt: now.toISOString(), checks };
}
