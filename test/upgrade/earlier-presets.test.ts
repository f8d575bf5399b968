import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { sourceSettings } from '@/contract/config/source';
import { bindingOf } from '@/core/sources/binding';
import { layOver } from '@/outbox/presets/apply-preset';
import { readPresets } from '@/outbox/presets/preset';
import { parseConfig } from '@/server/config/load-config';
import { combinationsOf } from '@/test/presets/parameters';
import { builtReleases } from './support/releases';

const hashOf = (settings) => bindingOf({ secret: 'a secret' }, settings).mapping;

// If this fails, a preset's mapping has changed: keep the released one in outbox/presets/earlier/.
describe.each(builtReleases)('the presets of the release $name', ({ command }) => {
  const released = readPresets(path.join(command, '../../outbox/presets'));

  test.for([...released])(
    '%s loads with any parameters, and its approvals are recognized',
    ([name, preset]) => {
      for (const parameters of combinationsOf(preset.parameters)) {
        const text = stringify({
          sources: {
            a: {
              url: 'postgres://db/shop',
              preset: name,
              with: parameters,
              table: preset.table ? undefined : 'box',
            },
          },
        });
        const today = parseConfig(text, 'f.yaml').sources.a;
        const then = sourceSettings.parse(layOver(preset, parse(text).sources.a).source);
        expect([today, ...(today.underEarlierPresets ?? [])].map(hashOf), text).toContain(hashOf(then));
      }
    },
  );
});
