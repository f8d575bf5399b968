// A preset's `evidence` is the one record of whether it has met its library. Everything that lists presets must agree with it.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { discoverSources } from '@/core/attach/discover-sources';
import { printConfig } from '@/core/attach/print-config';
import { getSource } from '@/core/health/get-source';
import { wasPresetRun } from '@/outbox/preset-evidence';
import { allPresets } from '@/outbox/presets/preset';
import { configJsonSchema } from '@/server/reference/config-schema';
import { libraries } from '@/test/libraries/libraries';
import { createContexts } from '@/test/support/context';
import { createLibraryTables } from './cases';

const read = (file) => readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8');
const namesThatWere = (wanted) =>
  [...allPresets()]
    .filter(([, preset]) => [preset, ...preset.variants].some(({ evidence }) => evidence === wanted))
    .map(([name]) => name);

test('the presets that say they were run are those that a suite runs', () => {
  for (const { source } of libraries) expect(wasPresetRun(source), source.preset).toBe(true);
  // test/relays runs the one that is not among these.
  const run = new Set([...libraries.map(({ source }) => source.preset), 'pg-transactional-outbox']);
  expect(new Set(namesThatWere('run'))).toEqual(run);
});

test("the manual's table and the README's count", () => {
  const rows = [...read('docs/presets.md').matchAll(/^\| `([\w-]+)`[^|]*\|[^|]*\| (\*\*run\*\*|not run) /gm)];
  const labelled = (label) => new Set(rows.filter((row) => row[2] === label).map((row) => row[1]));
  expect(labelled('**run**')).toEqual(new Set(namesThatWere('run')));
  expect(labelled('not run')).toEqual(new Set(namesThatWere('read')));

  const { length } = namesThatWere('run');
  expect(read('README.md')).toContain(`${length} presets have been run against the real library`);
  expect(read('README.md')).toContain(`The other ${allPresets().size - length} are not run`);
});

test("the config's schema", () => {
  const { description } = configJsonSchema().properties.sources.additionalProperties.properties.preset;
  const [, run] = /Run against the real library: (.*)\. The others are not run/.exec(description);
  expect(run.split(', ').map((name) => name.split(' ')[0])).toEqual(namesThatWere('run'));
});

test.for([
  ['cap', false],
  ['laravel', true],
  ['nestjs-outbox', false],
  ['nestjs-outbox-fullstackhouse', true],
])('init and the API, for %s', async ([tables, presetRun]) => {
  const { url } = await createLibraryTables({ tables });
  const discovery = await discoverSources(url);
  expect(printConfig(discovery).includes('Its preset is not run')).toBe(!presetRun);
  const { viewer } = await createContexts({ orders: { url, ...discovery.sources[0].settings } });
  expect(await getSource(viewer, { name: 'orders' })).toMatchObject({ presetRun });
});
