import { z } from 'zod';

/** Why a run goes slower than it could. Each completes "Holding back, because". */
export const holdingBackPhrases = {
  replicaLag: 'a standby is falling behind',
  slowBatches: 'the server took more than a second for a batch',
  relayLatency: "the relay's statements take longer during a batch",
  diskWaits: 'other sessions wait for the disk or the WAL during a batch',
  activeSessions: 'active sessions pile up during a batch',
  slowCommits: 'commits wait longer than usual for the WAL',
  otherSessions: 'the server has other work',
};
export type HoldingBackReason = keyof typeof holdingBackPhrases;

export const speed = z.object({
  at: z.string(),
  /** What the latest batches and their rests allow. A limit on the pace may keep the run slower. */
  rowsPerSecond: z.number(),
  holdingBack: z
    .object({ reason: z.enum(Object.keys(holdingBackPhrases) as HoldingBackReason[]), since: z.string() })
    .nullable(),
});
export type Speed = z.infer<typeof speed>;

export const expectedSpeed = z.object({
  rowsPerSecond: z.number(),
  /** A dry run's speed is a rough guide: it writes nothing, and may have searched the whole table. */
  measuredIn: z.enum(['earlierRun', 'dryRun']),
});
export type ExpectedSpeed = z.infer<typeof expectedSpeed>;

/** At the slower of a limit and a measured speed. Null if neither says anything. */
export function secondsFor(
  rows: number,
  limit: number | null,
  measured?: { rowsPerSecond: number } | null,
): number | null {
  const rowsPerSecond = Math.min(limit ?? Infinity, measured?.rowsPerSecond || Infinity);
  return rowsPerSecond === Infinity ? null : Math.ceil(rows / rowsPerSecond);
}

/** A limit on the pace says more than the speed of a dry run. */
export function expectedSecondsFor(rows: number, limit: number | null, speed?: ExpectedSpeed): number | null {
  return secondsFor(rows, limit, limit !== null && speed?.measuredIn === 'dryRun' ? null : speed);
}
