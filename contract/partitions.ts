import { z } from 'zod';

/** In these a partition may be out of its table, so its purge is not left alone until it is dropped or attached again. */
export const detachedStatuses = ['detaching', 'detached', 'dropping', 'attaching'] as const;

/** A partition whose range lies before a purge's cut-off, in a source with `purge.dropPartitions`. */
export const purgedPartition = z.object({
  name: z.string(),
  /** Its FOR VALUES clause. */
  bounds: z.string(),
  /** One that is `kept` is purged row by row. */
  status: z.enum(['planned', ...detachedStatuses, 'dropped', 'kept']),
  /** Why it is kept, or being attached again. */
  reason: z.string().nullable(),
  /** Why it cannot be attached again just now. */
  problem: z.string().nullable(),
  /** Null until they have been counted. */
  rows: z.number().nullable(),
  /** With its indexes and TOAST. */
  bytes: z.number(),
  /** For the table's owner: how to attach it if it has a problem, or to create it anew once it is dropped. */
  sql: z.string().nullable(),
});
export type PurgedPartition = z.infer<typeof purgedPartition>;

export const partitionLabels: Record<PurgedPartition['status'], string> = {
  planned: 'To be dropped',
  detaching: 'Detaching',
  detached: 'Detached',
  dropping: 'Dropping',
  attaching: 'Attaching again',
  dropped: 'Dropped',
  kept: 'Row by row',
};

export function isDetached({ status }: Pick<PurgedPartition, 'status'>): boolean {
  return detachedStatuses.some((detached) => detached === status);
}

export function freedBytesOf(partitions: Pick<PurgedPartition, 'status' | 'bytes'>[]): number {
  return partitions.reduce((sum, { status, bytes }) => sum + (status === 'dropped' ? bytes : 0), 0);
}
