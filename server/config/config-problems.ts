import type { z } from 'zod';
import { nearestSetting } from './settings-at';

export interface ConfigProblem {
  path: PropertyKey[];
  message: string;
}

export interface LocatedProblem {
  /** Characters from the start of the file. */
  offset: number;
  message: string;
}

function unknownSetting(parent: PropertyKey[], key: string): ConfigProblem {
  const nearest = nearestSetting(parent, key);
  return {
    path: [...parent, key],
    message: `is not a known setting${nearest ? `; did you mean ${nearest}?` : ''}`,
  };
}

/** Says what was expected, and where. It never quotes a value, which may be a secret. */
export function problemsOf(issues: z.core.$ZodIssue[], prefix: PropertyKey[] = []): ConfigProblem[] {
  return issues.flatMap((issue): ConfigProblem[] => {
    const path = [...prefix, ...issue.path];
    if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownSetting(path, key));
    if (issue.code === 'invalid_key') return problemsOf(issue.issues, path);
    if (issue.code === 'invalid_union') {
      // If the value has the type of just one alternative, report that alternative's errors.
      const near = issue.errors.filter((errors) =>
        errors.every(
          (error) =>
            error.path.length > 0 || (error.code !== 'invalid_type' && error.code !== 'invalid_union'),
        ),
      );
      if (near.length === 1 && near[0]) return problemsOf(near[0], path);
    }
    return [{ path, message: issue.message.replace(/^Invalid (input|option): /, '') }];
  });
}
