import { readFileSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { type Config, configSchema } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { applyPresets } from '@/outbox/presets/apply-preset';
import { type ConfigProblem, problemsOf } from './config-problems';

type Environment = Record<string, string | undefined>;
type Located = { offset: number; message: string };

/** After parsing, so that a variable's value is never read as YAML. `$${NAME}` stands for itself. */
function fillInVariables(document: Document, environment: Environment): Located[] {
  const problems: Located[] = [];
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value !== 'string') return;
      node.value = node.value.replace(
        /\$(\$?)\{([A-Za-z_]\w*)\}/g,
        (reference, escaped: string, name: string) => {
          if (escaped) return reference.slice(1);
          if (environment[name] === undefined) {
            problems.push({
              offset: node.range?.[0] ?? 0,
              message: `the environment variable ${name} is not set`,
            });
          }
          return environment[name] ?? '';
        },
      );
    },
  });
  return problems;
}

/** The deepest part of the path that the file has: a missing setting is reported at its parent. */
function locate(document: Document, { path, message }: ConfigProblem): Located {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    const marker = pair?.key ?? (isSeq(node) ? node.items[Number(step)] : undefined);
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
    node = pair ? pair.value : marker;
  }
  return { offset, message: path.length > 0 ? `${path.join('.')}: ${message}` : message };
}

export function parseConfig(text: string, fileName: string, environment: Environment = process.env): Config {
  const lineCounter = new LineCounter();
  // Pretty errors would quote the line, and with it perhaps a password.
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  function refuse(problems: Located[]): never {
    const lines = problems.map(
      ({ offset, message }) => `${fileName}:${lineCounter.linePos(offset).line}: ${message}`,
    );
    throw new ConsoleError('invalid-input', lines.join('\n'));
  }

  const [syntaxError] = document.errors;
  if (syntaxError)
    refuse([{ offset: syntaxError.pos[0], message: `this is not valid YAML: ${syntaxError.message}` }]);
  const unset = fillInVariables(document, environment);
  if (unset.length > 0) refuse(unset);

  const { config, problems } = applyPresets(document.toJS() ?? {});
  if (problems.length > 0) refuse(problems.map((problem) => locate(document, problem)));

  const parsed = configSchema.safeParse(config);
  if (!parsed.success) refuse(problemsOf(parsed.error.issues).map((problem) => locate(document, problem)));
  return parsed.data;
}

export function loadConfig(file: string): Config {
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw new ConsoleError('invalid-input', `The config file cannot be read: ${(error as Error).message}`);
  }
  return parseConfig(text, file);
}
