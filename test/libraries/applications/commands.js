// Each application is run as `PROGRAM URL COMMAND ORDER...`. `work` goes on until nothing is due, fails the orders that it
// is given, and prints each one that it delivers.
export const [url, command, ...orders] = process.argv.slice(2);

export function handle({ order }) {
  if (orders.includes(order)) throw new Error('broker is down');
  console.log(`delivered ${order}`);
}
