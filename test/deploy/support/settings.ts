import { stringify } from 'yaml';
import { saveFiles } from '@/test/support/config-files';
import { createStore } from '@/test/support/database';
import { createOrders, dead } from '@/test/support/orders';

const fromSecret = (key) => `\${file:/run/secrets/outbox-console/${key}}`;

/** A store and an outbox with three dead rows, the Secret that leads to them, and configs that read that Secret. */
export async function createSettings() {
  const [store, orders] = await Promise.all([createStore(), createOrders()]);
  await orders.add(3, dead);
  const source = { ...orders.source, url: fromSecret('orders-url') };
  return {
    secrets: { 'store-url': store.url, secret: 'a secret for tests only', 'orders-url': orders.source.url },
    configWith: (...names) =>
      stringify({
        store: fromSecret('store-url'),
        secret: fromSecret('secret'),
        sources: Object.fromEntries(names.map((name) => [name, source])),
      }),
  };
}

/** The manual's command, which installs and upgrades alike. */
export function installChart({ helm }, config, ...flags) {
  const file = `${saveFiles({ 'outbox-console.yaml': config })}/outbox-console.yaml`;
  const values = ['--set', 'image=registry.example.com/outbox-console:1', '--set-file', `config=${file}`];
  return helm(['upgrade', '--install', 'outbox-console', 'deploy/helm', ...values, ...flags]);
}

export const sourceNames = async (api) =>
  (await api('GET', '/sources')).body.items.map(({ name }) => name).sort();
