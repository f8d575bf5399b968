import { z } from 'zod';
import { durationText } from '@/contract/duration';
import { role } from '@/contract/roles';
import { endpoint, text } from './endpoint';

export const email = text.trim().toLowerCase().pipe(z.email('expected an email address').max(254));
export const password = text.min(12, 'use at least 12 characters').max(128);

const user = z.object({
  id: z.string(),
  email: z.string(),
  role,
  status: z.enum(['invited', 'active', 'disabled']),
  createdAt: z.string(),
});
export type User = z.infer<typeof user>;

const token = z.object({
  id: z.string(),
  name: z.string(),
  /** The most that the token may do; its owner's own role limits it too. */
  role,
  createdAt: z.string(),
  expiresAt: z.string(),
});
export type Token = z.infer<typeof token>;

const session = z.object({
  user: user.pick({ id: true, email: true, role: true }).nullable(),
  /** The roles offered for one-click sign-in. Empty outside the demo. */
  demoRoles: z.array(role),
  /** No admin can sign in yet: the process has printed a link that makes one. */
  needsFirstAdmin: z.boolean(),
});
export type Session = z.infer<typeof session>;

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
    summary: 'Everyone who has an account',
    input: nothing,
    output: z.object({ items: z.array(user) }),
  }),
  addUser: endpoint({
    method: 'POST',
    path: '/users',
    access: 'admin',
    summary: 'Add a user, and get the one-time link that sets their password',
    input: z.strictObject({ email, role }),
    output: z.object({ user, link: z.string() }),
  }),
  changeUser: endpoint({
    method: 'POST',
    path: '/users/{id}',
    access: 'admin',
    summary: "Change a user's role, or disable or enable them",
    input: z.strictObject({ id: text, role: role.optional(), disabled: z.boolean().optional() }),
    output: user,
  }),
  inviteUser: endpoint({
    method: 'POST',
    path: '/users/{id}/invitation',
    access: 'admin',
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
      expiresIn: durationText.default('90d'),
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
