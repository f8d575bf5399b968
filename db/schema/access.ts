import { boolean, index, pgTable, text, uuid } from 'drizzle-orm/pg-core';
import type { Role } from '@/contract/roles';
import { instant } from '@/db/columns';

const timestamps = {
  createdAt: instant().notNull().defaultNow(),
  updatedAt: instant().notNull().defaultNow(),
};

// users, sessions, accounts and verifications have the fields that better-auth expects.
export const users = pgTable('users', {
  id: text().primaryKey(),
  name: text().notNull(),
  email: text().notNull().unique(),
  emailVerified: boolean().notNull().default(true),
  image: text(),
  role: text().$type<Role>().notNull().default('viewer'),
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
  createdAt: instant().notNull(),
  expiresAt: instant().notNull(),
});
