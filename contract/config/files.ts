import { z } from 'zod';
import { flag } from './values';

// These say how the files become one config, so the config's own schema never sees them.

const expectedPaths = 'expected a list of paths or patterns, such as [conf.d/*.yaml]';
const path = z.string({ error: expectedPaths }).trim().min(1, expectedPaths);

export const includeSetting = z.union([path, z.array(path)], { error: expectedPaths }).nullish();

/** `defaults: false` on a source keeps all of the config's `defaults` from it. */
export const takesDefaults = flag.default(true);
