import { z } from 'zod';
import { duration, minute } from '@/contract/duration';
import { role } from '@/contract/roles';
import { flag } from './values';

const grant = z.union(
  [
    role.transform((name) => ({ role: name, sources: undefined })),
    z.strictObject({
      role: role.describe('The role.'),
      sources: z
        .array(z.string())
        .min(1, 'expected at least one source')
        .optional()
        .describe('The sources to which it is limited.'),
    }),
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
  issuer: issuer.describe("The provider's address."),
  clientId: z.string({ error: 'expected text; put a number in quotes' }).min(1).describe("The client's id."),
  clientSecret: z.string().min(1).describe("The client's secret."),
  clientAuthentication: z
    .enum(['post', 'basic'])
    .default('post')
    .describe('`basic` sends the secret as HTTP Basic.'),
  label: z.string().min(1).default('single sign-on').describe('The text on the button.'),
  scopes: z
    .array(z.string())
    .optional()
    .meta({ default: defaultScopes })
    .describe('Unless you set this, `groups` is requested only where the provider supports it.'),
  groupsClaim: z.string().default('groups').describe('The claim in the ID token or UserInfo.'),
  groups: z
    .record(z.string(), grant, { error: "expected a map from the provider's groups to roles" })
    .describe("Each group's role, alone or as `{ role, sources }`."),
  combineGroups: flag
    .default(false)
    .describe('Gives a person the roles of all their groups, instead of only the highest.'),
});
export type OidcSettings = z.infer<typeof oidcSettings>;

const signIn = z
  .strictObject({
    passwords: flag
      .default(true)
      .describe('`false` refuses passwords and ends their sessions. Tokens keep working.'),
    oidc: oidcSettings.optional().describe('Single sign-on through OpenID Connect.'),
    sessionLifetime: duration
      .refine((value) => value >= minute, 'expected at least 1m')
      .optional()
      .describe('Defaults to `7d`, or `12h` with `oidc`.'),
  })
  .refine(({ passwords, oidc }) => passwords || oidc !== undefined, {
    path: ['passwords'],
    error: 'with passwords off and no `oidc`, nobody could sign in',
  });

const addressOrRange = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()], {
  error: 'expected an IP address or a range such as 10.0.0.0/8',
});

export const accessSettings = {
  signIn: signIn.prefault({}).describe('How people sign in.'),
  trustedProxies: z
    .array(addressOrRange.refine((range) => !range.endsWith('/0'), 'this range would trust everyone'))
    .default([])
    .describe('Addresses and ranges whose `X-Forwarded-For` is believed.'),
  audit: z
    .strictObject({
      log: flag
        .default(false)
        .describe("Copies each entry to the process's log, sometimes twice after a crash."),
    })
    .prefault({})
    .describe('The audit log.'),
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
