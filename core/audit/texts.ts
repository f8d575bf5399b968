// The chain cannot be rewritten, so text that may name a person is kept beside it. An entry signs a keyed hash of each.
import { randomUUID } from 'node:crypto';
import { sql } from 'drizzle-orm';
import type { AuditEntry } from '@/contract/api/audit';
import { erasedMark } from '@/contract/masking';
import type { auditTexts } from '@/db/schema/audit';
import { keyedHash } from './chain';

/** The keys of a detail that can hold what a person typed, or a value of a row. */
export const erasableDetails = ['filter', 'q', 'aggregate', 'message'];

type Detail = Record<string, unknown>;
type AuditText = typeof auditTexts.$inferSelect;
export type StoredTexts = Record<string, Pick<AuditText, 'salt' | 'value'>>;

/** For a query on `audit_entries`. Most entries have no texts, and need no lookup. */
export const textsOfEntry = sql<StoredTexts | null>`case when strpos(detail, '"textHashes"') > 0 then (
  select json_object_agg(field, json_build_object('salt', salt, 'value', value))
  from audit_texts where audit_texts.sequence = audit_entries.sequence) end`;

function hashOf(secret: string, { sequence, field, salt, value }: AuditText): string {
  return keyedHash(secret, 'text', sequence, field, salt, value);
}

/** The detail that is signed, and the rows for `audit_texts`. */
export function setTextsApart(
  secret: string,
  sequence: number,
  reason: string | null,
  given: Detail = {},
): { detail: Detail; texts: AuditText[] } {
  const detail = { ...given };
  const texts: AuditText[] = [];
  for (const field of ['reason', ...erasableDetails]) {
    const text = field === 'reason' ? reason : given[field];
    if (typeof text !== 'string') continue;
    texts.push({ sequence, field, salt: randomUUID(), value: JSON.stringify(text) });
    delete detail[field];
  }
  if (texts.length > 0)
    detail.textHashes = Object.fromEntries(texts.map((text) => [text.field, hashOf(secret, text)]));
  return { detail, texts };
}

const parseDetail = (signed: string): Detail & { textHashes?: Record<string, string> } =>
  JSON.parse(signed) as Detail;

/** An entry's reason and detail as they were given, with a mark for each text that has been erased. */
export function withTexts(
  signedReason: string | null,
  signedDetail: string,
  texts: StoredTexts | null,
): Pick<AuditEntry, 'reason' | 'detail'> {
  const { textHashes = {}, ...detail } = parseDetail(signedDetail);
  let reason = signedReason;
  for (const field of Object.keys(textHashes)) {
    const text = texts?.[field] ? (JSON.parse(texts[field].value) as string) : erasedMark;
    if (field === 'reason') reason = text;
    else detail[field] = text;
  }
  return { reason, detail };
}

/** Whether each text that an entry still has is the one that it signed. */
export function hasSignedTexts(
  secret: string,
  { sequence, detail, texts }: { sequence: number; detail: string; texts: StoredTexts | null },
): boolean {
  if (!texts) return true;
  const { textHashes } = parseDetail(detail);
  return Object.entries(texts).every(
    ([field, text]) => textHashes?.[field] === hashOf(secret, { sequence, field, ...text }),
  );
}
