import { sourceSettings } from '@/contract/config/source';
import { listMessages } from '@/core/triage/list-messages';
import { createContexts } from './context';
import { ordersMapping } from './orders';

/** Settings for code that never connects. */
export const settingsWith = (overrides = {}) =>
  sourceSettings.parse({ url: 'postgres://127.0.0.1/unused', ...ordersMapping, ...overrides });

/** Contexts on one source, named `orders`, and `ids`, which pages through a list to its end. */
export async function attach(source) {
  const contexts = await createContexts({ orders: source });
  const list = (input) => listMessages(contexts.viewer, { name: 'orders', ...input });
  async function ids(input) {
    const found = [];
    for (let cursor = undefined; cursor !== null;) {
      const page = await list({ ...input, cursor });
      found.push(...page.items.map(({ id }) => id));
      cursor = page.nextCursor;
    }
    return found;
  }
  return { ...contexts, list, ids };
}

export async function bytesOf({ chunks }) {
  const parts = [];
  for await (const chunk of chunks) parts.push(Buffer.from(chunk));
  return Buffer.concat(parts);
}
