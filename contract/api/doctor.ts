import { z } from 'zod';
import { countOf } from '@/contract/wording';
import { endpoint, text } from './endpoint';

/** Worst first. A note needs no action. */
export const severities = ['error', 'warning', 'note', 'ok'] as const;
export type Severity = (typeof severities)[number];

export const checkLabels = {
  members: 'Members',
  connection: 'Connection',
  table: 'Table',
  grants: 'Grants',
  'row-security': 'Row-level security',
  fragments: 'Mapping',
  overlap: 'Overlapping states',
  unclassified: 'Rows in no state',
  times: 'Times',
  repairs: 'Repairs',
  triggers: 'Triggers',
  cascades: 'Foreign keys',
  indexes: 'Indexes',
  assumptions: 'Assumptions',
} as const;
export type CheckCode = keyof typeof checkLabels;

const check = z.object({
  code: z.enum(Object.keys(checkLabels) as CheckCode[]),
  severity: z.enum(severities),
  message: z.string(),
  /** Statements that would mend it, for the table's owner to run. */
  sql: z.string().nullable(),
});
export type Check = z.infer<typeof check>;

const doctorReport = z.object({ name: z.string(), checkedAt: z.string(), checks: z.array(check) });
export type DoctorReport = z.infer<typeof doctorReport>;

/** `2 errors, 1 warning`. */
export function summaryOf({ checks }: DoctorReport): string {
  const counts = (['error', 'warning'] as const).flatMap((wanted) => {
    const { length } = checks.filter(({ severity }) => severity === wanted);
    return length > 0 ? [countOf(length, wanted)] : [];
  });
  return counts.join(', ') || 'no problems';
}

export const doctorEndpoints = {
  runDoctor: endpoint({
    method: 'GET',
    path: '/sources/{name}/doctor',
    access: 'viewer',
    summary: "Check a source's mapping, grants and indexes against its database",
    input: z.object({ name: text }),
    output: doctorReport,
  }),
};
