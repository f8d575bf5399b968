import { boolean, index, integer, jsonb, pgTable, primaryKey, text, uuid } from 'drizzle-orm/pg-core';
import type { Role } from '@/contract/roles';
import { instant } from '@/db/columns';

const timestamps = {
  createdAt: instant().notNull().defaultNow(),
  updatedAt: instant().notNull().defaultNow(),
};

// Version 0.1.0 shaped users, sessions, accounts and verifications for a sign-in library that is no longer used.
// Some of their columns, and the whole of verifications, are never read.
export const users = pgTable('users', {
  id: text().primaryKey(),
  name: text().notNull(),
  email: text().notNull().unique(),
  emailVerified: boolean().notNull().default(true),
  image: text(),
  role: text().$type<Role>().notNull().default('viewer'),
  /** The sources that the role is limited to; null for all. */
  sources: text().array(),
  /** Further roles, by the name of a source or a group. */
  sourceRoles: jsonb().$type<Record<string, Role>>().notNull().default({}),
  /** An admin has said that this subject of the sign-in provider may take the account over. */
  providerSubject: text(),
  disabled: boolean().notNull().default(false),
  ...timestamps,
});

const owner = {
  userId: text()
    .notNull()
    .references(() => users.id, { onDelete: 'cascade' }),
};

export const sessions = pgTable(
  'sessions',
  {
    id: text().primaryKey(),
    ...owner,
    token: text().notNull().unique(),
    expiresAt: instant().notNull(),
    ipAddress: text(),
    userAgent: text(),
    ...timestamps,
  },
  (table) => [index().on(table.userId)],
);

export const accounts = pgTable(
  'accounts',
  {
    id: text().primaryKey(),
    ...owner,
    accountId: text().notNull(),
    providerId: text().notNull(),
    password: text(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: instant(),
    refreshTokenExpiresAt: instant(),
    scope: text(),
    ...timestamps,
  },
  (table) => [index().on(table.userId)],
);

export const verifications = pgTable('verifications', {
  id: text().primaryKey(),
  identifier: text().notNull(),
  value: text().notNull(),
  expiresAt: instant().notNull(),
  ...timestamps,
});

/** A one-time link that sets a password. With no user, it makes the first admin. */
export const invitations = pgTable('invitations', {
  codeHash: text().primaryKey(),
  userId: text().references(() => users.id, { onDelete: 'cascade' }),
  expiresAt: instant().notNull(),
});

export const tokens = pgTable('tokens', {
  id: uuid().primaryKey().defaultRandom(),
  ...owner,
  name: text().notNull(),
  secretHash: text().notNull().unique(),
  role: text().$type<Role>().notNull(),
  sources: text().array(),
  createdAt: instant().notNull(),
  expiresAt: instant().notNull(),
});

/** Recent sign-ins that did not succeed, by a keyed hash of the account, address or browser. */
export const signInAttempts = pgTable(
  'sign_in_attempts',
  { key: text().primaryKey(), count: integer().notNull(), expiresAt: instant().notNull() },
  (table) => [index().on(table.expiresAt)],
);

export const idempotencyKeys = pgTable(
  'idempotency_keys',
  {
    ...owner,
    key: text().notNull(),
    requestHash: text().notNull(),
    /** Encrypted, since it can hold a token or a link. Null until the request has ended. */
    answer: text(),
    expiresAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.userId, table.key] }), index().on(table.expiresAt)],
);
