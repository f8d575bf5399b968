import { z } from 'zod';
import { day, durationText, parseDuration } from '@/contract/duration';
import { limits } from '@/contract/limits';
import { role } from '@/contract/roles';
import { endpoint, recordOf, redirect, text } from './endpoint';

/** What a browser's email field accepts, which includes `admin@localhost`. */
const emailAddress = z.email({ pattern: z.regexes.html5Email, error: 'expected an email address' });
export const email = text.trim().toLowerCase().pipe(emailAddress.max(254));
const password = text.min(12, 'use at least 12 characters').max(128);
export const tokenLifetime = durationText.refine((lifetime) => {
  const milliseconds = parseDuration(lifetime);
  return milliseconds === undefined || (milliseconds > 0 && milliseconds <= 366 * day);
}, 'expected more than 0s and at most 366d');

/** The sources that a role is limited to; null for all of them. */
const sources = z.array(z.string()).nullable();
const chosenSources = z.array(text).min(1, 'name at least one source, or give null for all').nullable();

/** Further roles, by the name of a source or a group. On each source, the highest role that reaches it counts. */
const sourceRoles = recordOf(text, role, limits.sourceRoles);

const user = z.object({
  id: z.string(),
  email: z.string(),
  role,
  sources,
  sourceRoles,
  /** The provider's groups set their role and sources, and they have no password. */
  singleSignOn: z.boolean(),
  /** The provider's subject that an admin has allowed to take this account over, until it has. */
  providerSubject: z.string().nullable(),
  status: z.enum(['invited', 'active', 'disabled']),
  createdAt: z.string(),
});
export type User = z.infer<typeof user>;

const token = z.object({
  id: z.string(),
  name: z.string(),
  /** The most that the token may do; its owner's own role limits it too. */
  role,
  sources,
  createdAt: z.string(),
  expiresAt: z.string(),
});
export type Token = z.infer<typeof token>;

const session = z.object({
  user: user.pick({ id: true, email: true, role: true, sources: true, sourceRoles: true }).nullable(),
  /** Whether one can sign in with a password. */
  passwords: z.boolean(),
  /** The provider that `startSingleSignOn` leads to, if there is one. */
  singleSignOn: z.object({ label: z.string() }).nullable(),
  /** The roles offered for one-click sign-in. Empty outside the demo. */
  demoRoles: z.array(role),
  /** No admin can sign in yet: the process has printed a link that makes one. */
  needsFirstAdmin: z.boolean(),
});
export type Session = z.infer<typeof session>;

/** A single sign-on that fails ends at `/sign-in?error=` and one of these keys. */
export const singleSignOnErrors = {
  'provider-unreachable': "The sign-in provider cannot be reached. The console's log has the cause.",
  'provider-refused': "The sign-in provider did not confirm who you are. The console's log has the cause.",
  expired: 'That sign-in took too long, or began in another browser. Try again.',
  'no-email': 'The sign-in provider gave no verified email address for you.',
  'email-taken': 'Your email address belongs to another account here. Ask an admin to link it.',
  'no-role': 'None of your groups has a role in this console. Ask an admin.',
  'too-many-groups':
    "You are in too many groups for the sign-in provider to list. Ask an admin to have it send only this console's groups.",
  'no-groups': 'The sign-in provider sent no groups for you, and offers no `groups` scope. Ask an admin.',
  disabled: 'Your account is disabled. Ask an admin.',
} as const;
export type SingleSignOnError = keyof typeof singleSignOnErrors;

const nothing = z.object({});

export const accessEndpoints = {
  getSession: endpoint({
    method: 'GET',
    path: '/session',
    access: 'public',
    summary: 'Who is calling, and how one can sign in',
    input: nothing,
    output: session,
  }),
  signIn: endpoint({
    method: 'POST',
    path: '/session',
    access: 'public',
    summary: 'Sign in with a password',
    input: z.strictObject({ email, password: text.max(128) }),
    output: nothing,
  }),
  signInToDemo: endpoint({
    method: 'POST',
    path: '/session/demo',
    access: 'public',
    summary: 'Sign in with one click; only the demo has it',
    input: z.strictObject({ role }),
    output: nothing,
  }),
  startSingleSignOn: endpoint({
    method: 'GET',
    path: '/session/oidc',
    access: 'public',
    summary: 'Send the browser to the sign-in provider',
    /** `next` is the page to end at, such as `/operations`, without the base path. */
    input: z.object({ next: text.max(2000).startsWith('/').catch('/') }),
    output: redirect,
  }),
  finishSingleSignOn: endpoint({
    method: 'GET',
    path: '/session/oidc/callback',
    access: 'public',
    summary: 'Where the sign-in provider sends the browser back to',
    input: z.object({}).catchall(z.string()),
    output: redirect,
  }),
  signOut: endpoint({
    method: 'DELETE',
    path: '/session',
    access: 'viewer',
    summary: 'Sign out',
    input: nothing,
    output: nothing,
  }),
  checkInvitation: endpoint({
    method: 'POST',
    path: '/invitations/check',
    access: 'public',
    summary: 'Whom a one-time link is for; no email means that it makes the first admin',
    input: z.strictObject({ code: text }),
    output: z.object({ email: z.string().nullable() }),
  }),
  acceptInvitation: endpoint({
    method: 'POST',
    path: '/invitations/accept',
    access: 'public',
    summary: 'Set a password through a one-time link',
    input: z.strictObject({ code: text, email: email.optional(), password }),
    output: z.object({ email: z.string() }),
  }),
  listUsers: endpoint({
    method: 'GET',
    path: '/users',
    access: 'admin',
    allSources: true,
    summary: 'Everyone who has an account',
    input: nothing,
    output: z.object({ items: z.array(user) }),
  }),
  addUser: endpoint({
    method: 'POST',
    path: '/users',
    access: 'admin',
    allSources: true,
    summary: 'Add a user, and get the one-time link that sets their password',
    input: z.strictObject({
      email,
      role,
      sources: chosenSources.optional(),
      sourceRoles: sourceRoles.optional(),
    }),
    output: z.object({ user, link: z.string() }),
  }),
  changeUser: endpoint({
    method: 'POST',
    path: '/users/{id}',
    access: 'admin',
    allSources: true,
    summary: "Change a user's roles or sources, link them to the sign-in provider, or disable or enable them",
    input: z.strictObject({
      id: text,
      role: role.optional(),
      sources: chosenSources.optional(),
      /** Replaces all of them. */
      sourceRoles: sourceRoles.optional(),
      providerSubject: text.trim().min(1).max(255).nullable().optional(),
      disabled: z.boolean().optional(),
    }),
    output: user,
  }),
  inviteUser: endpoint({
    method: 'POST',
    path: '/users/{id}/invitation',
    access: 'admin',
    allSources: true,
    summary: 'Get a new one-time link for a user who has lost their password',
    input: z.strictObject({ id: text }),
    output: z.object({ link: z.string() }),
  }),
  listTokens: endpoint({
    method: 'GET',
    path: '/tokens',
    access: 'viewer',
    summary: "The caller's own tokens",
    input: nothing,
    output: z.object({ items: z.array(token) }),
  }),
  createToken: endpoint({
    method: 'POST',
    path: '/tokens',
    access: 'viewer',
    summary: 'Create a token for the caller; its secret is shown only this once',
    input: z.strictObject({
      name: text.trim().min(1).max(100),
      role: role.optional(),
      sources: chosenSources.optional(),
      expiresIn: tokenLifetime.default('90d'),
    }),
    output: z.object({ token, secret: z.string() }),
  }),
  revokeToken: endpoint({
    method: 'DELETE',
    path: '/tokens/{id}',
    access: 'viewer',
    summary: "Revoke one of the caller's own tokens",
    input: z.strictObject({ id: z.uuid() }),
    output: nothing,
  }),
};
