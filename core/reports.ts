import { and, eq, gt, lt } from 'drizzle-orm';
import { minute, second } from '@/contract/duration';
import { optionalWrite } from '@/db/optional-write';
import { reports } from '@/db/schema/reports';
import type { Context } from './context';

const beingRead = new Map<string, Promise<unknown>>();

async function readAndKeep<Body>(
  { store, now }: Context,
  name: string,
  read: () => Promise<Body>,
): Promise<Body> {
  const startedAt = Date.now();
  const body = await read();
  // The more it cost the source, the longer it is kept.
  const freshMs = Math.min(Math.max(20 * (Date.now() - startedAt), second), 5 * minute);
  const kept = { body, freshUntil: new Date(now().getTime() + freshMs) };
  await optionalWrite(
    store
      .insert(reports)
      .values({ name, ...kept })
      .onConflictDoUpdate({ target: reports.name, set: kept }),
  );
  return body;
}

/** What `read` returns, or returned lately to anyone who asked for a report of this name. */
export async function sharedReport<Body>(
  context: Context,
  name: string,
  read: () => Promise<Body>,
): Promise<Body> {
  const [fresh] = await context.store
    .select()
    .from(reports)
    .where(and(eq(reports.name, name), gt(reports.freshUntil, context.now())));
  if (fresh) return fresh.body as Body;
  const reading =
    beingRead.get(name) ?? readAndKeep(context, name, read).finally(() => beingRead.delete(name));
  beingRead.set(name, reading);
  return reading as Promise<Body>;
}

export async function forgetStaleReports({ store, now }: Context): Promise<void> {
  await store.delete(reports).where(lt(reports.freshUntil, now()));
}
