import type { BeforeImage } from './batches';
import type { Candidate, Change, ChangePlan, SampleRow } from './changes';

export interface ResendPlan extends ChangePlan {
  /** The inserts would also reach a reader of the database's log, which the replay's own change would not. */
  republishes: boolean;
}

/** An archived row, as a dry run sees it. It is left out if the table has its message, or another under its key. */
export type ArchivedCandidate = Required<
  Pick<Candidate, 'id' | 'type' | 'aggregate' | 'createdAt' | 'leftOut' | 'place'>
>;

export const resendReasons = {
  inTable: 'Its message is in the table again',
  keyTaken: 'Its key now belongs to another message',
};

/** The reading for a resend of archived rows. The images have the names that their columns have now. */
export interface Resending {
  /** Of the rows in the table and the archived ones together. */
  plan(change: Change): Promise<ResendPlan>;
  /** For images of one chunk, in their order. */
  candidates(change: Change, images: BeforeImage[]): Promise<ArchivedCandidate[]>;
  sample(change: Change, image: BeforeImage): Promise<SampleRow>;
}
