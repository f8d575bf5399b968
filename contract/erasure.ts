import { z } from 'zod';
import { tally } from './figure';

/** Where an erasure's dry run found its rows. */
export const erasureFinds = z.object({
  /** In the source's tables. */
  rows: z.number(),
  byState: tally,
  /** In the archive and among before-images, and the chunks that hold them. */
  copies: z.number(),
  chunks: z.number(),
});

const erased = z.object({ rows: z.number(), copies: z.number(), texts: z.number() });

export const erasedLabels: Record<keyof z.infer<typeof erased>, string> = {
  rows: 'Rows in the source',
  copies: 'Archived copies and before-images',
  texts: 'Samples, filters, reasons and other texts',
};

const remaining = z.object({
  rows: z.number(),
  copies: z.number(),
  heldRows: z.number(),
  heldCopies: z.number(),
  holds: z.number(),
  unreadChunks: z.number(),
  releasedAuditEntries: z.number(),
});

export const remainingLabels: Record<keyof z.infer<typeof remaining>, string> = {
  rows: 'Rows that match, and were skipped or came after the dry run',
  copies: 'Archived copies that match, and were not in the dry run',
  heldRows: 'Rows under a hold',
  heldCopies: 'Archived copies under a hold',
  holds: 'Holds whose filter or reason names the person',
  unreadChunks: 'Chunks of the archive that could not be searched',
  releasedAuditEntries: 'Audit entries of version 0.1.0 that name the person',
};

/** Counts alone: it names nobody. */
export const certificate = z.object({
  /** When the last search ended. */
  at: z.string(),
  erased,
  /** What that search still found. */
  remaining,
  outOfReach: z.array(z.string()),
});
export type Certificate = z.infer<typeof certificate>;

export const outOfReach = [
  'Backups of the source and of the store',
  'The WAL of both, and deleted row versions until they are vacuumed',
  'Old versions of objects, in a bucket that keeps them',
  'Released audit entries: those that version 0.1.0 wrote',
  'Logs',
  'Sent notices',
  'Downloads and exports',
  'The broker and the consumers',
  'Other sources and their archives, even of the same table',
  'The keys of the erased rows, which receipts go on listing',
];

export function tallyOf<Name extends string>(
  counts: Record<Name, number>,
  labels: Record<Name, string>,
): z.infer<typeof tally> {
  return (Object.keys(labels) as Name[]).map((name) => ({ label: labels[name], count: counts[name] }));
}

export function leavesNothing(certificate: Certificate): boolean {
  return Object.values(certificate.remaining).every((count) => count === 0);
}

export function certificateVerdict(certificate: Certificate): string {
  return leavesNothing(certificate)
    ? 'A fresh search of the source and the archive found nothing.'
    : 'Not everything is erased: a fresh search found what is listed below.';
}
