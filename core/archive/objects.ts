import { randomUUID } from 'node:crypto';
import { eq } from 'drizzle-orm';
import type { Context } from '@/core/context';
import { loggableError } from '@/core/loggable-error';
import { bucketObjects } from '@/db/schema/archive';
import { requestObject } from './bucket';

/** The operation whose before-images a chunk holds, and the name of its source. */
export interface ChunkOwner {
  id: string;
  source: string;
  /** The operation that answers for the object until a chunk uses it. Default: the owner. */
  writer?: string;
}

/** Returns the object's name. The name is stored first, because an upload that fails for us may still arrive. */
export async function putObject(
  context: Context,
  { id, source, writer = id }: ChunkOwner,
  data: Buffer<ArrayBuffer>,
): Promise<string> {
  const name = `${source}/${id}/${randomUUID()}.ndjson.gz`;
  await context.store.insert(bucketObjects).values({ name, operationId: writer });
  await requestObject(context, 'PUT', name, data);
  return name;
}

export async function deleteObject(context: Context, name: string): Promise<void> {
  await requestObject(context, 'DELETE', name);
  await context.store.delete(bucketObjects).where(eq(bucketObjects.name, name));
}

/** For an object that no chunk uses: failing to delete it must not stop the caller. */
export async function dropObject(context: Context, name: string | null | undefined): Promise<void> {
  if (!name) return;
  await deleteObject(context, name).catch((error) =>
    context.log.warn({ error: loggableError(error), name }, 'An unused object may stay in the bucket'),
  );
}

export async function listObjectNames({ store }: Context, operationId: string): Promise<string[]> {
  const objects = await store.select().from(bucketObjects).where(eq(bucketObjects.operationId, operationId));
  return objects.map(({ name }) => name);
}
