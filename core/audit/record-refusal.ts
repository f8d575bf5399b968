import { z } from 'zod';
import type { Endpoint } from '@/contract/api/endpoint';
import { type ConsoleError, errorStatuses } from '@/contract/errors';
import type { Context } from '@/core/context';
import { recordAuditAlone } from './record-audit';

const optionalText = z.string().optional().catch(undefined);
const target = z
  .object({ id: z.uuid().optional().catch(undefined), name: optionalText, source: optionalText })
  .catch({});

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
  const { id, name, source = name } = target.parse(input);
  await recordAuditAlone(context, {
    action: 'request.refused',
    source: source !== undefined && context.sources.has(source) ? source : null,
    operation: endpoint.path.startsWith('/operations/') ? id : null,
    reason: error.message,
    detail: { endpoint: `${endpoint.method} ${endpoint.path}`, code: error.code },
  });
}
