import path from 'node:path';
import { type Document, visit } from 'yaml';
import type { ConfigInputs } from './config-inputs';
import type { LocatedProblem } from './config-problems';

export type Environment = Record<string, string | undefined>;

const referencePattern = /\$(\$?)\{(?:([A-Za-z_]\w*)|file:([^}]+))\}/g;

function readVariable(name: string, environment: Environment): string {
  const value = environment[name];
  if (value === undefined) throw new Error(`the environment variable ${name} is not set`);
  return value;
}

/** Editors and `echo` end a file with a line break, which is no part of the secret. */
function readSecretFile(file: string, inputs: ConfigInputs): string {
  try {
    return inputs.readText(file).replace(/[\r\n]+$/, '');
  } catch (error) {
    throw new Error(`the file ${file} cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}

/**
 * Replaces `${NAME}` and `${file:PATH}`, where a relative path starts at `folder`. It runs after parsing, so that
 * a value is never read as YAML. `$${NAME}` stands for itself.
 */
export function fillInReferences(
  document: Document,
  folder: string,
  environment: Environment,
  inputs: ConfigInputs,
): LocatedProblem[] {
  const problems: LocatedProblem[] = [];
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value !== 'string') return;
      try {
        node.value = node.value.replace(
          referencePattern,
          (reference, escaped: string, name: string | undefined, file: string) => {
            if (escaped) return reference.slice(1);
            return name
              ? readVariable(name, environment)
              : readSecretFile(path.resolve(folder, file.trim()), inputs);
          },
        );
      } catch (error) {
        problems.push({ offset: node.range?.[0] ?? 0, message: (error as Error).message });
      }
    },
  });
  return problems;
}
