import type { Context } from '@/core/context';
import { type alerts, type Notice, notices } from '@/db/schema/alerts';

export type StoredAlert = typeof alerts.$inferSelect;

export function noticeOf(
  context: Context,
  { id, condition: { path, peak, raisedIn, ...condition } }: StoredAlert,
  status: Notice['status'],
): Notice {
  return {
    ...condition,
    alertId: id,
    status,
    link: context.publicUrl + path,
    at: context.now().toISOString(),
  };
}

/** It is sent by a replica that has the receiver. */
export async function queueNotice({ store, now }: Context, receiver: string, notice: Notice): Promise<void> {
  await store.insert(notices).values({ receiver, notice, dueAt: now() });
}
