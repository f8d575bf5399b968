interface Incident {
  hoursAgo: number;
  minutes: number;
  /** How many orders were placed during the incident. Each one's PaymentCaptured event is dead. */
  orders: number;
  /** A pattern for `format()`, which is given a small number, a UUID and the time. */
  error: string;
}

/** What went wrong in the payments service last week. All of it is over, so a replay delivers these rows. */
export const incidents: Incident[] = [
  {
    hoursAgo: 20,
    minutes: 55,
    orders: 1840,
    error:
      'Error: connect ECONNREFUSED 10.4.0.%1$s:5672\n    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1611:16)',
  },
  {
    hoursAgo: 70,
    minutes: 40,
    orders: 760,
    error: 'HTTP 503 Service Unavailable from https://events.example.com/topics/payments (request %2$s)',
  },
  {
    hoursAgo: 5,
    minutes: 25,
    orders: 415,
    error: 'Timed out after 50%1$s ms waiting for the broker to confirm message %2$s',
  },
  {
    hoursAgo: 122,
    minutes: 90,
    orders: 130,
    error: 'HTTP 401 Unauthorized: the access token had expired at %3$s',
  },
];

/** Long enough for orders to be stuck at one step for an hour. */
export const shippingStoppedMinutesAgo = 95;

/** Has ordered all week, and now asks to be erased. */
export const customerToErase = 'forget.me@example.com';
