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
    /** An incoming webhook's address. */
    slack: address.optional(),
    pagerDuty: z
      .strictObject({
        routingKey: z.string().min(1),
        url: address.default('https://events.pagerduty.com/v2/enqueue'),
      })
      .optional(),
    webhook: z
      .strictObject({
        url: address,
        secret: z
          .string()
          .regex(
            /^whsec_[A-Za-z0-9+/]{32,}={0,2}$/,
            'expected whsec_ and then the output of `openssl rand -base64 24`',
          )
          .refine((secret) => secret.length % 4 === 2, 'expected whole base64 after whsec_'),
      })
      .optional(),
    kinds: z.array(noticeKind).default([...noticeKinds]),
    /** The lowest severity that this receiver is sent. */
    severity: alertSeverity.default('warning'),
    sources,
    labels,
    requests: z
      .strictObject({
        /** It is told again this often, while a request that it has heard of waits. */
        repeatEvery: duration.refine((value) => value >= minute, 'expected at least 1m').optional(),
        /** It is told of a request that has waited this long, as critical, whatever its `kinds` and `severity`. */
        escalateAfter: duration.optional(),
      })
      .optional(),
  })
  .refine(...exactlyOne(['slack', 'pagerDuty', 'webhook']));
export type Receiver = z.infer<typeof receiver>;

const rule = z
  .strictObject({
    /** Each of these three fires above its value. */
    oldestAge: duration.optional(),
    backlog: count.optional(),
    dead: count.optional(),
    /** Codes of findings, or `critical` or `warning` for all of that severity. */
    findings: z.array(z.string()).min(1).optional(),
    for: duration.prefault('1m'),
    severity: alertSeverity.default('warning'),
    sources,
    labels,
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
  receivers: z.record(name, receiver).prefault({}),
  /** `source` makes a request critical while its source's verdict is. */
  requestSeverity: z.enum([...alertSeverity.options, 'source']).default('warning'),
  /** Added to the default rules. A default rule's name replaces it, or with `false` removes it. */
  rules: z
    .record(name, z.union([rule, z.literal(false)], { error: 'expected a rule, or false' }))
    .transform((rules) =>
      Object.fromEntries(
        Object.entries({ ...defaultRules, ...rules }).flatMap(([name, rule]) =>
          rule ? [[name, rule] as const] : [],
        ),
      ),
    )
    .prefault({}),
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
