/**
 * The real libraries that this suite runs, each with its file in applications/.
 *   source     what `init` must find
 *   failed     the state of a message that the library has given up on, where that is not dead
 *   cause      what the console must read as its error, where the library keeps one
 *   receipt    of a replay of five messages, of which one fails again
 */
export const libraries = [
  {
    file: 'symfony-messenger.php',
    source: { preset: 'symfony-messenger', table: 'public.messenger_messages', with: { queue: 'async' } },
    cause: 'broker is down',
    receipt: { gone: 5 },
  },
  {
    file: 'laravel.php',
    source: { preset: 'laravel', table: 'public.jobs' },
    cause: 'RuntimeException: broker is down',
  },
  {
    file: 'pg-boss.js',
    source: { preset: 'pg-boss', table: 'pgboss.job', with: { version: '12', queue: 'order-mail' } },
    cause: 'broker is down',
  },
  {
    file: 'graphile-worker.js',
    source: { preset: 'graphile-worker', table: 'graphile_worker._private_jobs' },
    cause: 'broker is down',
  },
  {
    file: 'nestjs-outbox.js',
    source: {
      preset: 'nestjs-outbox',
      table: 'public.outbox_transport_event',
      with: { package: 'fullstackhouse' },
    },
  },
  {
    file: 'pgmq.js',
    source: { preset: 'pgmq', table: 'pgmq.q_orders', with: { queue: 'orders' } },
    failed: 'inFlight',
    receipt: { delivered: 4, waiting: 1 },
  },
].map((library) => ({
  name: library.source.preset,
  failed: 'dead',
  receipt: { delivered: 4, deadAgain: 1 },
  ...library,
}));
