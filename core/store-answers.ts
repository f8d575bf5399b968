import { setTimeout } from 'node:timers/promises';
import { sql } from 'drizzle-orm';
import { second } from '@/contract/duration';
import type { Context } from './context';

/** Sources are left out on purpose: the console is needed most when one of them is down. */
export function storeAnswers({ store }: Context): Promise<boolean> {
  const answered = store.execute(sql`select 1`).then(
    () => true,
    () => false,
  );
  return Promise.race([answered, setTimeout(3 * second, false, { ref: false })]);
}
