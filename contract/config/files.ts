import { z } from 'zod';
import { flag } from './values';

// These say how the files become one config, so the config's own schema never sees them.

const expectedPaths = 'expected a list of paths or patterns, such as [conf.d/*.yaml]';
const path = z.string({ error: expectedPaths }).trim().min(1, expectedPaths);

export const includeSetting = z
  .union([path, z.array(path)], { error: expectedPaths })
  .nullish()
  .describe('Paths or patterns of more config files.');

export const takesDefaults = flag
  .default(true)
  .describe("`false` keeps the config's `defaults` from this source.");
