import { z } from 'zod';
import { duration, minute } from '@/contract/duration';
import { role } from '@/contract/roles';
import { flag } from './values';

const grant = z.union(
  [
    role.transform((name) => ({ role: name, sources: undefined })),
    z.strictObject({ role, sources: z.array(z.string()).min(1, 'expected at least one source').optional() }),
  ],
  { error: 'expected viewer, operator, approver or admin, or { role, sources }' },
);

// Over plain HTTP, anyone between the console and the provider could forge a sign-in.
const issuer = z
  .url({ protocol: /^https?$/, error: 'expected an https:// address', abort: true })
  .refine(
    (url) => /^(https:|http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$))/.test(url),
    'expected an https:// address; http:// is for loopback only',
  );

export const defaultScopes = ['email', 'profile', 'groups'];

const oidcSettings = z.strictObject({
  issuer,
  clientId: z.string({ error: 'expected text; put a number in quotes' }).min(1),
  clientSecret: z.string().min(1),
  /** How the secret is sent: in the body, or as HTTP Basic. */
  clientAuthentication: z.enum(['post', 'basic']).default('post'),
  /** Names the provider on the sign-in button. */
  label: z.string().min(1).default('single sign-on'),
  /** Left unset, `groups` is asked for only if the provider has it. A list that is given is sent as it is. */
  scopes: z.array(z.string()).optional().meta({ default: defaultScopes }),
  groupsClaim: z.string().default('groups'),
  groups: z.record(z.string(), grant, { error: "expected a map from the provider's groups to roles" }),
  /** Each of a person's groups gives its role on its sources. Otherwise only those with the highest role count. */
  combineGroups: flag.default(false),
});
export type OidcSettings = z.infer<typeof oidcSettings>;

const signIn = z
  .strictObject({
    passwords: flag.default(true),
    oidc: oidcSettings.optional(),
    sessionLifetime: duration.refine((value) => value >= minute, 'expected at least 1m').optional(),
  })
  .refine(({ passwords, oidc }) => passwords || oidc !== undefined, {
    path: ['passwords'],
    error: 'with passwords off and no `oidc`, nobody could sign in',
  });

const addressOrRange = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
  error: 'expected an IP address or a range such as 10.0.0.0/8',
});

export const accessSettings = {
  signIn: signIn.prefault({}),
  /** The proxies whose X-Forwarded-For is believed. */
  trustedProxies: z
    .array(addressOrRange.refine((range) => !range.endsWith('/0'), 'this range would trust everyone'))
    .default([]),
  /** `log` copies each audit entry to the process's log. */
  audit: z.strictObject({ log: flag.default(false) }).prefault({}),
};

export function checkGroupSources(
  config: { signIn: z.infer<typeof signIn>; sources: object },
  context: z.RefinementCtx,
): void {
  for (const [group, { sources = [] }] of Object.entries(config.signIn.oidc?.groups ?? {})) {
    for (const [index, name] of sources.entries()) {
      if (Object.hasOwn(config.sources, name)) continue;
      const path = ['signIn', 'oidc', 'groups', group, 'sources', index];
      context.addIssue({ code: 'custom', path, message: 'expected the name of a source in this file' });
    }
  }
}
