import { z } from 'zod';

export const defaultMaxConnections = 5;

/** What all the sources on one server share. */
export const budgetSettings = {
  maxConnections: z
    .int('expected a whole number')
    .min(2, 'expected at least 2, since one is kept for health readings')
    .max(1000, 'expected at most 1000')
    .default(defaultMaxConnections)
    .describe('Connections from each replica to each database server.'),
  serverBudget: z
    .number('expected a number, such as 0.1')
    .gt(0, 'expected more than 0')
    .max(1, 'expected at most 1, which is all of the time')
    .default(0.1)
    .describe("The share of a server's time that all readings together may take."),
};
