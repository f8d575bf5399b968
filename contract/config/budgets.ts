import { z } from 'zod';

export const defaultMaxConnections = 5;

/** What all the sources on one server share. */
export const budgetSettings = {
  /** Connections from each replica to each server, over all its sources, inboxes and checks. */
  maxConnections: z
    .int('expected a whole number')
    .min(2, 'expected at least 2, since one is kept for health readings')
    .max(1000, 'expected at most 1000')
    .default(defaultMaxConnections),
  /** The share of a server's time that the readings of all its sources may take. */
  serverBudget: z
    .number('expected a number, such as 0.1')
    .gt(0, 'expected more than 0')
    .max(1, 'expected at most 1, which is all of the time')
    .default(0.1),
};
