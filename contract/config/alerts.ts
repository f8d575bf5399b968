import { z } from 'zod';
import { alertSeverity, noticeKind, noticeKinds } from '@/contract/api/alerts';
import { duration, minute } from '@/contract/duration';
import { labelsSettings } from './members';
import { count } from './values';

// The messages never quote the address, which is itself a secret for Slack.
const address = z
  .url({ protocol: /^https?$/, error: 'expected an http:// or https:// address', abort: true })
  .refine(
    (url) => !new URL(url).username && !new URL(url).password,
    'expected an address with no user or password in it',
  );

const exactlyOne = (names: string[]): [(settings: Record<string, unknown>) => boolean, string] => [
  (settings) => names.filter((name) => settings[name] !== undefined).length === 1,
  `expected exactly one of ${names.join(', ')}`,
];

const sources = z.array(z.string()).optional();

const labelValue = labelsSettings.valueType;
/** A source must have each of these labels, with the value or one of the values. */
const labels = z
  .record(
    labelsSettings.keyType,
    z.union([labelValue, z.array(labelValue).min(1)], { error: 'expected a value, or a list of values' }),
  )
  .optional();

export function hasLabels(own: Record<string, string>, wanted: z.infer<typeof labels> = {}): boolean {
  return Object.entries(wanted).every(([name, values]) =>
    [values].flat().some((value) => own[name] === value),
  );
}

const receiver = z
  .strictObject({
    slack: address.optional().describe("An incoming webhook's address."),
    pagerDuty: z
      .strictObject({
        routingKey: z.string().min(1).describe('Its integration key.'),
        url: address
          .default('https://events.pagerduty.com/v2/enqueue')
          .describe('Change it for another region.'),
      })
      .optional()
      .describe('A PagerDuty service.'),
    webhook: z
      .strictObject({
        url: address.describe('Its address.'),
        secret: z
          .string()
          .regex(
            /^whsec_[A-Za-z0-9+/]{32,}={0,2}$/,
            'expected whsec_ and then the output of `openssl rand -base64 24`',
          )
          .refine((secret) => secret.length % 4 === 2, 'expected whole base64 after whsec_')
          .describe('Make it with `echo whsec_$(openssl rand -base64 24)`.'),
      })
      .optional()
      .describe('Your own endpoint.'),
    kinds: z
      .array(noticeKind)
      .default([...noticeKinds])
      .describe('The notices that it gets.'),
    severity: alertSeverity.default('warning').describe('The lowest severity that it gets.'),
    sources: sources.describe('Limits it to these sources.'),
    labels: labels.describe('Limits it to sources with all these labels. Each takes a value or a list.'),
    requests: z
      .strictObject({
        repeatEvery: duration
          .refine((value) => value >= minute, 'expected at least 1m')
          .optional()
          .describe('How often it is reminded.'),
        escalateAfter: duration
          .optional()
          .describe('After this wait it is told as critical, whatever its `kinds` and `severity`.'),
      })
      .optional()
      .describe('For requests that wait for approval.'),
  })
  .refine(...exactlyOne(['slack', 'pagerDuty', 'webhook']));
export type Receiver = z.infer<typeof receiver>;

const rule = z
  .strictObject({
    oldestAge: duration.optional().describe('Fires when a row has been due for longer.'),
    backlog: count.optional().describe('Fires above this backlog.'),
    dead: count.optional().describe('Fires above this many dead rows.'),
    findings: z.array(z.string()).min(1).optional().describe('Fires on these codes or severities.'),
    for: duration.prefault('1m').describe('How long the condition must hold.'),
    severity: alertSeverity.default('warning').describe('Either `warning` or `critical`.'),
    sources: sources.describe('Limits it to these sources.'),
    labels: labels.describe('Limits it to sources with these labels.'),
  })
  .refine(...exactlyOne(['oldestAge', 'backlog', 'dead', 'findings']));
export type AlertRule = z.infer<typeof rule>;

const defaultRules = z.record(z.string(), rule).parse({
  'oldest-age': { oldestAge: '15m', severity: 'critical' },
  backlog: { backlog: 10_000, for: '10m' },
  dead: { dead: 0 },
  'critical-finding': { findings: ['critical'], severity: 'critical' },
  'warning-finding': { findings: ['warning'], for: '10m' },
});

const name = z.string().regex(/^[\w-]{1,60}$/, 'expected a name of letters, digits, dashes and underscores');

export const alertSettings = z.strictObject({
  receivers: z
    .record(name, receiver)
    .prefault({})
    .describe('By name. Each has one of `slack`, `pagerDuty` and `webhook`.'),
  requestSeverity: z
    .enum([...alertSeverity.options, 'source'])
    .default('warning')
    .describe(
      "A waiting request's severity: `warning`, `critical`, or `source` to follow the source's verdict.",
    ),
  rules: z
    .record(name, z.union([rule, z.literal(false)], { error: 'expected a rule, or false' }))
    .transform((rules) =>
      Object.fromEntries(
        Object.entries({ ...defaultRules, ...rules }).flatMap(([name, rule]) =>
          rule ? [[name, rule] as const] : [],
        ),
      ),
    )
    .prefault({})
    .describe('By name, each with one condition. They add to the default rules.'),
});

/** A misspelt source would silently get no alerts. */
export function checkAlertSources(
  config: { alerts: z.infer<typeof alertSettings>; sources: object },
  check: z.RefinementCtx,
): void {
  for (const part of ['receivers', 'rules'] as const) {
    for (const [name, settings] of Object.entries<Receiver | AlertRule>(config.alerts[part])) {
      const unknown = settings.sources?.find((source) => !Object.hasOwn(config.sources, source));
      if (unknown !== undefined)
        check.addIssue({
          code: 'custom',
          path: ['alerts', part, name, 'sources'],
          message: `there is no source named ${unknown}`,
        });
    }
  }
}
