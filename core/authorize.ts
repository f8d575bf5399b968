import { eq } from 'drizzle-orm';
import type { z } from 'zod';
import type { Endpoint } from '@/contract/api/endpoint';
import { ConsoleError } from '@/contract/errors';
import { hasSourceRoles, type NamedSource, roleOn, whyRoleIsTooLow } from '@/contract/roles';
import { operations } from '@/db/schema/operations';
import { groupNameOf, sourceNameOf } from '@/db/schema/sources';
import type { Context } from './context';

/** The source that a request is about, if there is one. */
async function sourceOfRequest(
  { store, sources }: Context,
  { path, input: { shape } }: Endpoint,
  input: unknown,
): Promise<NamedSource | undefined> {
  // Read by the endpoint's own rule, so that this is the very value that the action will get.
  const field = (name: string): string | undefined => {
    const schema = shape[name] as z.ZodType | undefined;
    const value = schema?.safeParse((input as Record<string, unknown> | undefined)?.[name]).data;
    return typeof value === 'string' ? value : undefined;
  };
  if (path.startsWith('/operations/{id}')) {
    const id = field('id');
    if (id === undefined) return undefined;
    const [found] = await store
      .select({ name: sourceNameOf(operations.sourceId), group: groupNameOf(operations.sourceId) })
      .from(operations)
      .where(eq(operations.id, id));
    return found;
  }
  const name = path.startsWith('/sources/{name}')
    ? field('name')
    : path === '/operations'
      ? field('source')
      : undefined;
  return name === undefined ? undefined : (sources.get(name) ?? { name });
}

/** A request about one source is judged by the role on that source, and any other by the person's main role. */
export async function authorize(context: Context, endpoint: Endpoint, input: unknown): Promise<void> {
  const { actor } = context;
  const { access, accessSetting, allSources } = endpoint;
  if (access === 'public' || actor.type === 'system') return;
  if (actor.type === 'nobody') throw new ConsoleError('not-signed-in', 'Sign in, or send a token.');
  const dependsOnSource = accessSetting !== undefined || (access !== 'viewer' && hasSourceRoles(actor));
  const named = dependsOnSource ? await sourceOfRequest(context, endpoint, input) : undefined;
  // A source on which they have no role must get the same answer as one that does not exist. The action will not find it.
  const source = named && roleOn(actor, named) ? named : undefined;
  const configured = source && (context.groups.get(source.name) ?? context.sources.get(source.name));
  const needed = (accessSetting && configured?.settings.approval[accessSetting]) ?? access;
  const why = whyRoleIsTooLow(actor, needed, source);
  if (why) throw new ConsoleError('forbidden', why);
  if (allSources && actor.sources) {
    throw new ConsoleError(
      'forbidden',
      `This takes the ${access} role on all sources; yours is limited to some.`,
    );
  }
}
