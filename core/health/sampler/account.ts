import { mostCreditMs } from './schedule';

/** The server's time that a budget has earned and not yet spent, kept as the time up to which it has been spent. */
export interface Account {
  charge(at: number, costMs: number, budget: number): void;
  /** From 1 when it has saved all that it can, to below 0 in debt. */
  fullness(at: number): number;
}

export function openAccount(): Account {
  let paidUntil = -Infinity;
  return {
    charge: (at, costMs, budget) =>
      void (paidUntil = Math.max(paidUntil, at - mostCreditMs) + costMs / budget),
    fullness: (at) => Math.min((at - paidUntil) / mostCreditMs, 1),
  };
}
