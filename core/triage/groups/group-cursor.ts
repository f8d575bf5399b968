// Each member is read in its own order and at its own pace, so a group's cursor holds one for each that is not finished.
import { createHash } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { and, eq, gt } from 'drizzle-orm';
import { z } from 'zod';
import { hour } from '@/contract/duration';
import { invalidFields } from '@/contract/errors';
import type { Context } from '@/core/context';
import { memberOf } from '@/core/sources/each-member';
import { findMember } from '@/core/sources/groups';
import type { Group, Source } from '@/core/sources/source';
import { optionalWrite } from '@/db/optional-write';
import { reports } from '@/db/schema/reports';
import { type Cursor, cursorShape, wrongCursor } from '@/outbox/cursor';

export interface MemberCursor {
  source: Source;
  cursor: Cursor;
  /** Its next row was created at this time or beyond, or with null at none. Undefined until a row has been seen. */
  head?: string | null;
}

const shape = z.array(
  z.object({ member: z.string(), cursor: cursorShape, head: z.string().nullable().optional() }),
);

/** A longer one would not fit a URL, so the store keeps it for a while. */
const longestSent = 3000;
const largestBytes = 16 * 1024 * 1024;
const keptMark = 'kept.';

export async function encodeGroupCursor({ store, now }: Context, open: MemberCursor[]): Promise<string> {
  const places = open.map(({ source, cursor, head }) => ({ member: memberOf(source), cursor, head }));
  const whole = deflateRawSync(JSON.stringify(places)).toString('base64url');
  if (whole.length <= longestSent) return whole;
  const name = keptMark + createHash('sha256').update(whole).digest('base64url');
  const kept = { body: { whole }, freshUntil: new Date(now().getTime() + hour) };
  await optionalWrite(
    store
      .insert(reports)
      .values({ name, ...kept })
      .onConflictDoUpdate({ target: reports.name, set: kept }),
  );
  return name;
}

async function keptCursor({ store, now }: Context, name: string): Promise<string> {
  const [kept] = await store
    .select()
    .from(reports)
    .where(and(eq(reports.name, name), gt(reports.freshUntil, now())));
  if (!kept)
    throw invalidFields({ path: 'cursor', problem: 'is no longer kept; start again from the first page' });
  return (kept.body as { whole: string }).whole;
}

function parsePlaces(whole: string): z.infer<typeof shape> {
  try {
    const json = inflateRawSync(Buffer.from(whole, 'base64url'), { maxOutputLength: largestBytes });
    return shape.parse(JSON.parse(json.toString()));
  } catch {
    throw wrongCursor();
  }
}

/** Without a cursor, every member is at `first`. One that has left the group since is dropped. */
export async function decodeGroupCursor(
  context: Context,
  group: Group,
  encoded: string | undefined,
  first: Cursor,
): Promise<MemberCursor[]> {
  if (!encoded) return group.members.map((source) => ({ source, cursor: first }));
  const places = parsePlaces(encoded.startsWith(keptMark) ? await keptCursor(context, encoded) : encoded);
  if (new Set(places.map(({ member }) => member)).size < places.length) throw wrongCursor();
  return places.flatMap(({ member, ...place }) => {
    const source = findMember(context, group, member);
    return source ? [{ source, ...place }] : [];
  });
}
