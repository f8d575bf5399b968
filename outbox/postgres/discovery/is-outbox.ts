import type { Shape } from './shapes';
import { columnsFor, compact, hasColumnFor, isTimestamp, type PurposeName, wordsOf } from './vocabulary';

const deadLetterWords = /dlq|dlt|deadletters?|dead|failed|failures|poison(ed)?|parked|quarantined?/;
const fillerWords = /outbox(es)?|events?|messages?|entry|entries|items?|records?|queue|table|tbl/g;
/** Words in the names of an outbox's helper tables, which are not outboxes themselves. */
const companionWords =
  /^(archived?|archives|history|histories|hist|audit|backup|bak|old|tmp|temp|copy|locks?|leases?|offsets?|cursors?|checkpoints?|positions?|states?|status(es)?|sequences?|settings?|config(s|uration|urations)?|migrations?|attempts?|errors?|instances?|workers?|consumers?|subscriptions?|stats|metrics|types?|partitions?|headers?|(inbox|sent|processed|consumed|published|delivered|completed)(events?|messages?)?|\d{4,})$/;
const incomingWords = /^(inbox|incoming|inbound|received|consumed|webhooks?)$/;
const outgoingWords = /^(domain|integration|outgoing|outbound|unpublished|unsent|pending)$/;
const messageWords = /events?|messages?|publications?/;

function isDeadLetterTable({ name }: Shape): boolean {
  const word = new RegExp(`^(${deadLetterWords.source})$`);
  return (
    wordsOf(name).some((one) => word.test(one)) || /deadletter|outbox\w*(dlq|dead|failed)/.test(compact(name))
  );
}

function carriesMessages(shape: Shape): boolean {
  const unnamed = shape.columns.filter(({ kind }) => kind === 'json' || kind === 'binary' || kind === 'text');
  return (
    hasColumnFor(shape, 'payload', 'status', 'sentAt', 'sentFlag') ||
    (unnamed.length > 0 && shape.columns.length > 2)
  );
}

/** Without "outbox" in its name a table must hold messages, record their delivery, and show that they go out. */
function isShapedLikeOutbox(shape: Shape, words: string[]): boolean {
  const described = hasColumnFor(shape, 'eventType', 'destination', 'type') && hasColumnFor(shape, 'payload');
  const tracked =
    hasColumnFor(shape, 'sentAt', 'sentFlag') ||
    (hasColumnFor(shape, 'status') && hasColumnFor(shape, 'attempts'));
  if (!described || !tracked || words.some((word) => incomingWords.test(word))) return false;
  const routed =
    hasColumnFor(shape, 'destination') || shape.columns.some(({ name }) => /^aggregate/.test(compact(name)));
  if (!messageWords.test(compact(shape.name))) return routed && hasColumnFor(shape, 'eventType');
  // A calendar's events have a topic, a body and a published_at too; but no payload, and no aggregate.
  const hasPayload = columnsFor(shape, 'payload').some(({ name }) => /payload|data/i.test(name));
  const saysOutgoing = words.some((word) => outgoingWords.test(word)) && shape.refersTo.length === 0;
  const published = hasColumnFor(shape, 'publishedAt', 'publishedFlag');
  return (
    saysOutgoing || (routed && hasColumnFor(shape, 'eventType')) || (hasPayload && (routed || published))
  );
}

/** Django puts an app's name before each of its tables, so `outbox_outboxevent` shows `outbox_` to be such a prefix. */
function withoutAppPrefix(shape: Shape, shapes: Shape[]): Shape {
  const hasPrefix = shapes.some(
    ({ schema, name }) => schema === shape.schema && /^outbox_\w*outbox/i.test(name),
  );
  return hasPrefix ? { ...shape, name: shape.name.replace(/^outbox_/i, '') } : shape;
}

/** A table in which every row has been processed, and that holds no message, is a consumer's record. */
function isRecordOfProcessing(shape: Shape): boolean {
  const isAlwaysProcessed = columnsFor(shape, 'sentAt').some(
    (column) => column.notNull && isTimestamp(column),
  );
  return isAlwaysProcessed && !hasColumnFor(shape, 'payload', 'status');
}

/** `shapes` are the database's other tables. */
export function isOutbox(table: Shape, shapes: Shape[]): boolean {
  const shape = withoutAppPrefix(table, shapes);
  const words = wordsOf(shape.name);
  if (isDeadLetterTable(shape) || isRecordOfProcessing(shape)) return false;
  // `audit_outbox` is an outbox of audit events; `outbox_audit` is the audit trail of an outbox.
  const name = shape.name.split(/(?:outbox|(?<![a-z])out_box)(?:es)?/i);
  const qualifiers =
    name.length > 1
      ? [
          ...wordsOf(name.at(-1) ?? ''),
          ...words.filter((word) => /^(archived|old|tmp|temp|backup)$/.test(word)),
        ]
      : words;
  if (qualifiers.some((word) => companionWords.test(word))) return false;
  if (name.length > 1 && name.at(-1) === '' && shape.columns.length > 1) return true;
  const inOutboxSchema = /outbox/.test(compact(shape.schema)) && messageWords.test(compact(shape.name));
  return name.length > 1 || inOutboxSchema ? carriesMessages(shape) : isShapedLikeOutbox(shape, words);
}

/** The table beside an outbox that its dead rows are moved to. */
export function deadLetterTableOf(outbox: Shape, outboxes: Shape[], shapes: Shape[]): Shape | undefined {
  const stem = ({ name }: Shape): string => compact(name).replace(deadLetterWords, '');
  const subject = (shape: Shape): string => stem(shape).replace(fillerWords, '');
  const otherOutboxes = outboxes.filter(({ oid, schema }) => schema === outbox.schema && oid !== outbox.oid);
  const candidates = shapes.filter(
    (shape) => shape.schema === outbox.schema && shape.oid !== outbox.oid && isDeadLetterTable(shape),
  );
  const [payload] = columnsFor(outbox, 'payload');
  const holdsItsRows = (shape: Shape): boolean =>
    !shape.refersTo.includes(outbox.oid) &&
    (hasColumnFor(shape, 'payload') ||
      (!payload &&
        shape.columns.filter(({ name }) => outbox.columns.some((column) => column.name === name)).length >
          2));
  const isNamedAfter = (shape: Shape, of: Shape): boolean =>
    stem(shape).replace(/s$/, '') === compact(of.name).replace(/s$/, '');
  const isOnlyFit = (shape: Shape): boolean =>
    subject(shape) === subject(outbox)
      ? !otherOutboxes.some((other) => isNamedAfter(shape, other) || subject(other) === subject(shape))
      : subject(shape) === '' && otherOutboxes.length === 0;
  const fitting = candidates.filter(holdsItsRows);
  return fitting.find((shape) => isNamedAfter(shape, outbox)) ?? fitting.find(isOnlyFit);
}

/**
 * A table of mail, webhooks or jobs that something works off. A shop has deliveries and a planner has tasks too, so
 * beside its name it must show a payload, or that rows are tried again.
 */
export function isWorkQueue(shape: Shape): boolean {
  const words = wordsOf(shape.name);
  const last = words.at(-1) ?? '';
  const has = (...purposes: PurposeName[]): boolean => hasColumnFor(shape, ...purposes);
  const isIncoming = words.some((word) => !word.startsWith('webhook') && incomingWords.test(word));
  if (isDeadLetterTable(shape) || isRecordOfProcessing(shape) || isIncoming || companionWords.test(last))
    return false;
  const isTracked = has('status', 'sentAt', 'sentFlag');
  const isRetried = has('attempts') && has('dueAt', 'claim', 'leaseUntil');
  if (/(queue|spool)s?$/.test(last))
    return has('payload', 'recipient', 'attempts') || has(isTracked ? 'error' : 'createdAt');
  if (!isTracked) return false;
  // Accounts are locked and count attempts too, but only work is leased.
  const isLeased = columnsFor(shape, 'leaseUntil').some(({ name }) => /lease|claim/i.test(name));
  if (isLeased && has('attempts', 'error', 'claim')) return true;
  const hasPayload = columnsFor(shape, 'payload').some(({ name }) => /payload|^arg/i.test(name));
  if (/^(job|task|command|deliver(y|ie))s?$/.test(last))
    return hasPayload || has('attempts', 'claim', 'leaseUntil');
  return isRetried && /^(event|message|notification|e?mail|webhook)s?$/.test(last);
}
