import type { z } from 'zod';

export interface ConfigProblem {
  path: PropertyKey[];
  message: string;
}

/** Says what was expected, and where. It never quotes a value, which may be a secret. */
export function problemsOf(issues: z.core.$ZodIssue[], prefix: PropertyKey[] = []): ConfigProblem[] {
  return issues.flatMap((issue): ConfigProblem[] => {
    const path = [...prefix, ...issue.path];
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({ path: [...path, key], message: 'is not a known setting' }));
    if (issue.code === 'invalid_key') return problemsOf(issue.issues, path);
    if (issue.code === 'invalid_union') {
      // Where the value has the shape of just one alternative, that one's complaint is the useful one.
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
