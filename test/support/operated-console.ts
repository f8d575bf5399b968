import { expect, vi } from 'vitest';
import { firstTokens } from './browser-session';
import { startCommand, writeConfig } from './console-process';

const patience = { timeout: 45_000, interval: 200 };
const sampling = { interval: '500ms', budget: 1 };

/** The built console on these sources, used over HTTP by an operator and an approver. The caller stops it. */
export async function startOperatedConsole(sources, settings = {}, options = {}) {
  const { args } = await writeConfig(
    Object.fromEntries(Object.entries(sources).map(([name, source]) => [name, { sampling, ...source }])),
    settings,
  );
  const server = await startCommand(['serve', ...args], options);
  const tokens = await firstTokens(server, 'operator', 'approver');
  const [operator, approver] = [tokens.operator, tokens.approver].map(server.api);

  async function ask(caller, method, route, body) {
    const response = await caller(method, route, body);
    expect(response.status, JSON.stringify(response.body)).toBeLessThan(300);
    return response.body;
  }
  const get = (route) => ask(operator, 'GET', route);
  const reach = (id, status) =>
    vi.waitFor(async () => {
      const operation = await get(`/operations/${id}`);
      const { kind, counts, statusReason } = operation;
      expect(operation.status, JSON.stringify({ kind, counts, statusReason })).toBe(status);
      return operation;
    }, patience);

  return {
    stop: () => server.stop(),
    get,
    /** Waits for a reading with these exact figures. */
    expectFigures: (source, figures) =>
      vi.waitFor(async () => {
        const health = await get(`/sources/${source}`);
        for (const [name, value] of Object.entries(figures))
          expect(
            health[name] ?? health.figures[name],
            `${name}: ${JSON.stringify(health.findings)}`,
          ).toMatchObject({
            value,
            quality: 'exact',
          });
        return health;
      }, patience),
    /** From the dry run, through approval, to the end. */
    async operate(source, kind, select) {
      const { id } = await ask(operator, 'POST', '/operations', { source, kind, select });
      await reach(id, 'previewed');
      await ask(operator, 'POST', `/operations/${id}/submit`, {
        reason: 'The broker is back',
        confirm: source,
      });
      await ask(approver, 'POST', `/operations/${id}/approve`, {});
      return reach(id, 'completed');
    },
  };
}
