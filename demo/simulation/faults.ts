import { type Message, PermanentError, type Publish } from '@/demo/outbox';

export const currencies = ['EUR', 'USD', 'GBP'];

/** A currency that the broker still refuses, so the seeded dead rows that have it die again when replayed. */
export const retiredCurrency = 'HRK';

export const refusalOf = (problem: string): string =>
  `HTTP 422 Unprocessable Entity: the event does not match its schema: ${problem}`;
export const currencyProblem = `/currency must be one of ${currencies.join(', ')}`;

function problemOf({ type, payload }: Message): string | undefined {
  if ('amountCents' in payload && !Number.isInteger(payload.amountCents))
    return '/amountCents must be an integer';
  if (type === 'PaymentCaptured' && !currencies.includes(String(payload.currency))) return currencyProblem;
  return undefined;
}

/** Wraps a broker with two faults: it refuses invalid events, as a schema registry would, and it can be switched off. */
export function withFaults(publish: Publish, isBrokerUp: () => boolean): Publish {
  return async (message) => {
    if (!isBrokerUp()) throw new Error('connect EHOSTUNREACH 10.4.0.17:5672');
    const problem = problemOf(message);
    if (problem) throw new PermanentError(refusalOf(problem));
    await publish(message);
  };
}
