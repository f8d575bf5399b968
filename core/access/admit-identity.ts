import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { and, eq } from 'drizzle-orm';
import { email as emailAddress, type SingleSignOnError, type User } from '@/contract/api/access';
import type { OidcSettings } from '@/contract/config/access';
import { recordAudit } from '@/core/audit/record-audit';
import { asSystem, type Context } from '@/core/context';
import { accounts, invitations, sessions, users } from '@/db/schema/access';
import { endAccess } from './end-access';
import { type Grant, grantFor } from './grant-for';
import { findUsers, insertUser, loadUser } from './users';

/** Who the sign-in provider says that someone is. */
export interface Identity {
  issuer: string;
  subject: string;
  email?: string;
  /** Undefined if the provider does not send it. */
  emailVerified?: boolean;
  groups: string[];
  /** Why the provider has not said which groups they are in. That is no evidence that they have left any. */
  groupsUnknown?: 'too-many-groups' | 'no-groups';
}

type Admission = { userId: string } | { refusal: SingleSignOnError };

const noAccess: Grant = { role: 'viewer', sources: [], sourceRoles: {} };

async function applyGrant(context: Context, user: User, grant: Grant): Promise<void> {
  const { role, sources, sourceRoles } = user;
  if (isDeepStrictEqual({ role, sources, sourceRoles }, grant)) return;
  await context.store
    .update(users)
    .set({ ...grant, updatedAt: context.now() })
    .where(eq(users.id, user.id));
  await recordAudit(context, {
    action: 'user.changed',
    detail: { email: user.email, previousRole: user.role, ...grant },
  });
}

/** Links a user to the provider, and deletes their password: it would still work after the provider removed them. */
async function link(
  context: Context,
  { id: userId, email }: User,
  { issuer, subject }: Identity,
): Promise<void> {
  for (const table of [accounts, sessions, invitations])
    await context.store.delete(table).where(eq(table.userId, userId));
  await context.store
    .insert(accounts)
    .values({ id: randomUUID(), userId, providerId: issuer, accountId: subject });
  await context.store.update(users).set({ providerSubject: null }).where(eq(users.id, userId));
  await recordAudit(context, { action: 'user.linked', detail: { email, issuer, subject } });
}

async function admitKnown(context: Context, user: User, grant: Grant | undefined): Promise<Admission> {
  if (user.status === 'disabled') return { refusal: 'disabled' };
  if (!grant) await endAccess(context, user.id);
  await applyGrant(context, user, grant ?? noAccess);
  return grant ? { userId: user.id } : { refusal: 'no-role' };
}

async function admitNew(context: Context, identity: Identity, grant: Grant): Promise<Admission> {
  const email = emailAddress.safeParse(identity.email).data;
  if (!email) return { refusal: 'no-email' };
  const [existing] = await findUsers(context, eq(users.email, email));
  const isVouchedFor = existing?.providerSubject === identity.subject;
  if (identity.emailVerified === false && !isVouchedFor) return { refusal: 'no-email' };
  if (!existing) {
    const user = await insertUser(context, email, grant.role, grant.sources, grant.sourceRoles);
    await recordAudit(context, { action: 'user.added', detail: { email, ...grant } });
    await link(context, user, identity);
    return { userId: user.id };
  }
  const linkedThere = await context.store.$count(
    accounts,
    and(eq(accounts.userId, existing.id), eq(accounts.providerId, identity.issuer)),
  );
  // An unverified email address, or one that now belongs to someone else, must not give access to the existing account.
  if (!isVouchedFor && (!identity.emailVerified || linkedThere > 0)) return { refusal: 'email-taken' };
  if (existing.status !== 'disabled') await link(context, existing, identity);
  return admitKnown(context, existing, grant);
}

/** Finds or adds the person, and sets their role from their groups. Call it in a transaction. */
export async function admitIdentity(
  outer: Context,
  settings: OidcSettings,
  identity: Identity,
): Promise<Admission> {
  if (identity.groupsUnknown) return { refusal: identity.groupsUnknown };
  const context = asSystem(outer, 'single-sign-on');
  const grant = grantFor(settings, identity.groups);
  const [account] = await context.store
    .select({ id: accounts.userId })
    .from(accounts)
    .where(and(eq(accounts.providerId, identity.issuer), eq(accounts.accountId, identity.subject)));
  if (account) return admitKnown(context, await loadUser(context, account), grant);
  return grant ? admitNew(context, identity, grant) : { refusal: 'no-role' };
}
