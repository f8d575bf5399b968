import { sql } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { Context } from '@/core/context';
import { within } from '@/core/within';

/** Sources are left out on purpose: the console is needed most when one of them is down. */
export async function storeAnswers({ store }: Context): Promise<boolean> {
  const answered = store.execute(sql`select 1`).then(
    () => true,
    () => false,
  );
  return (await within(3 * second, answered)) ?? false;
}
