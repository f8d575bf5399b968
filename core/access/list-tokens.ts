import { desc, eq } from 'drizzle-orm';
import { accessEndpoints } from '@/contract/api/access';
import { defineAction } from '@/core/action';
import { requireUser } from '@/core/context';
import { tokens } from '@/db/schema/access';
import { presentToken } from './tokens';

export const listTokens = defineAction(accessEndpoints.listTokens, async (context) => {
  const rows = await context.store
    .select()
    .from(tokens)
    .where(eq(tokens.userId, requireUser(context).id))
    .orderBy(desc(tokens.createdAt));
  return { items: rows.map(presentToken) };
});
