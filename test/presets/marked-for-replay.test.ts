import { expect, test } from 'vitest';
import { discoverSources } from '@/core/attach/discover-sources';
import { getSource } from '@/core/health/get-source';
import { runSamplers } from '@/core/health/run-samplers';
import { getMessage } from '@/core/triage/get-message';
import { listMessages } from '@/core/triage/list-messages';
import { createContexts } from '@/test/support/context';
import { createDatabase, fixture } from '@/test/support/database';
import { dryRun } from '@/test/support/operations';

test.for([
  ['what init finds', async (url) => (await discoverSources(url)).sources[0].settings],
  ['a released config', () => ({ preset: 'wolverine' })],
])('dead letters that Wolverine never moves still wait, with %s', async ([, settingsOf]) => {
  const { url, sql } = await createDatabase(fixture('field/wolverine-marked-never-moved.sql'));
  await sql`insert into wolverine.wolverine_outgoing_envelopes values (gen_random_uuid(), 0, 'orders', null, '', 0, 'OrderPaid')`;
  const name = 'orders';
  const sampling = { interval: '500ms', budget: 1 };
  const contexts = await createContexts({
    [name]: { url, writable: true, sampling, ...(await settingsOf(url)) },
  });
  const { viewer } = contexts;
  contexts.run(runSamplers);

  await expect
    .poll(() => getSource(viewer, { name }))
    .toMatchObject({
      backlog: { value: 5, quality: 'exact' },
      dead: { value: 0 },
      verdict: {
        level: expect.stringMatching(/warning|critical/),
        message: expect.stringContaining('3d'),
      },
    });
  for (const state of ['pending', undefined]) {
    const { items } = await listMessages(viewer, { name, state });
    expect(items).toHaveLength(5);
    for (const { id } of items)
      expect(await getMessage(viewer, { name, id, state })).toMatchObject({ state: 'pending' });
  }
  // Wolverine may be moving them.
  const discard = await dryRun(contexts, { kind: 'discard', select: { state: 'pending' } });
  expect(discard.counts.selected).toBe(1);
});
