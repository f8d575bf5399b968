import { actorName, type Context, inTransaction } from '@/core/context';
import { auditEntries, auditHead, auditTexts } from '@/db/schema/audit';
import { sourceIdOf } from '@/db/schema/sources';
import { linkAfter, macOf } from './chain';
import { setTextsApart } from './texts';

export interface AuditEvent {
  /** Subject, a dot, and what happened to it. */
  action: `${string}.${string}`;
  source?: string | null;
  operation?: string | null;
  reason?: string | null;
  /** Counts, ids and settings. Never a payload, an error text or any other value from a user's row. */
  detail?: Record<string, unknown>;
}

// The signature must cover the text as PostgreSQL will store it.
const storable = (text: string): string => Buffer.from(text).toString().replaceAll('\0', '');

/** Call it last in the transaction that makes the change: it takes a lock that blocks all other audit writers. */
export async function recordAudit(context: Context, event: AuditEvent): Promise<void> {
  const { actor, secret } = context;
  const [head] = await context.store.select().from(auditHead).for('update');
  if (!head) throw new Error('The audit chain has no head.');
  const sequence = head.sequence + 1;
  const reason = event.reason ? storable(event.reason) : null;
  const { detail, texts } = setTextsApart(secret, sequence, reason, event.detail);
  const entry = {
    sequence,
    at: context.now(),
    actor: storable(actorName(actor)),
    action: event.action,
    source: event.source ?? null,
    operation: event.operation?.toLowerCase() ?? null,
    reason: null,
    detail: JSON.stringify({ ...detail, via: actor.type === 'user' ? actor.via : undefined }),
  };
  const mac = macOf(secret, head.link, entry);
  const moved = context.store
    .$with('moved')
    .as(context.store.update(auditHead).set({ sequence: entry.sequence, link: linkAfter(secret, mac) }));
  await context.store
    .with(moved)
    .insert(auditEntries)
    .values({ ...entry, mac, sourceId: entry.source === null ? null : sourceIdOf(entry.source) });
  if (texts.length > 0) await context.store.insert(auditTexts).values(texts);
}

/** For an event that changes nothing else in the store. */
export function recordAuditAlone(context: Context, event: AuditEvent): Promise<void> {
  return inTransaction(context, (transaction) => recordAudit(transaction, event));
}
