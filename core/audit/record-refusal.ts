import { eq } from 'drizzle-orm';
import { z } from 'zod';
import type { Endpoint } from '@/contract/api/endpoint';
import { type ConsoleError, errorStatuses } from '@/contract/errors';
import type { Context } from '@/core/context';
import { operations } from '@/db/schema/operations';
import { sourceNameOf } from '@/db/schema/sources';
import { type AuditEvent, recordAuditAlone } from './record-audit';

const optionalText = z.string().optional().catch(undefined);
const target = z
  .object({ id: z.uuid().optional().catch(undefined), name: optionalText, source: optionalText })
  .catch({});

/** The source and the operation that a request was about. Its input may not have been parsed yet. */
async function subjectOf(
  { store, sources }: Context,
  { path }: Endpoint,
  input: unknown,
): Promise<Pick<AuditEvent, 'source' | 'operation'>> {
  const { id, name, source } = target.parse(input);
  if (id && path.startsWith('/operations/')) {
    const [found] = await store
      .select({ source: sourceNameOf(operations.sourceId) })
      .from(operations)
      .where(eq(operations.id, id));
    return { source: found?.source, operation: id };
  }
  // Outside the path, `name` is something else, such as a token's name.
  const named = path.includes('{name}') ? name : source;
  return { source: named !== undefined && sources.has(named) ? named : null };
}

/** Records what a known person was not allowed to do. Anonymous requests are not kept: anyone could fill the log. */
export async function recordRefusal(
  context: Context,
  endpoint: Endpoint,
  input: unknown,
  error: ConsoleError,
): Promise<void> {
  const status = errorStatuses[error.code];
  const refused = status === 403 || (endpoint.method !== 'GET' && (status === 409 || status === 422));
  if (context.actor.type !== 'user' || !refused) return;
  await recordAuditAlone(context, {
    action: 'request.refused',
    ...(await subjectOf(context, endpoint, input)),
    reason: error.message,
    detail: { endpoint: `${endpoint.method} ${endpoint.path}`, code: error.code },
  });
}
