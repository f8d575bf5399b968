import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { type Config, configSchema } from '@/contract/config/config';
import { ConsoleError } from '@/contract/errors';
import { applyPresets, underEarlierPresets } from '@/outbox/presets/apply-preset';
import { type ConfigProblem, type LocatedProblem, problemsOf } from './config-problems';
import { type Environment, fillInReferences } from './fill-in-references';
import { syntaxProblem } from './syntax-problem';

// Hides what follows a colon in a key: YAML reads `url:postgres://...` (no space) as one key, password included.
const printable = (step: PropertyKey): string => String(step).replace(/:.*/s, ':…');

/** The deepest part of the path that the file has: a missing setting is reported at its parent. */
function locate(document: Document, { path, message }: ConfigProblem): LocatedProblem {
  let node: unknown = document.contents;
  let offset = 0;
  let missing = false;
  for (const step of path) {
    const pair = isMap(node)
      ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    const marker = pair?.key ?? (isSeq(node) ? node.items[Number(step)] : undefined);
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
    // Behind an alias or a merge key, the setting may be there after all.
    if (isMap(node)) missing = !pair && !node.items.some(({ key }) => isScalar(key) && key.source === '<<');
    node = pair ? pair.value : marker;
  }
  const complaint =
    missing && message.startsWith('expected')
      ? `is missing; ${message.replace(', received undefined', '')}`
      : message;
  return { offset, message: path.length > 0 ? `${path.map(printable).join('.')}: ${complaint}` : complaint };
}

export function parseConfig(text: string, fileName: string, environment: Environment = process.env): Config {
  const lineCounter = new LineCounter();
  // Pretty errors would quote the line, and with it perhaps a password.
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  function refuse(problems: LocatedProblem[]): never {
    const lines = problems
      .toSorted((a, b) => a.offset - b.offset)
      .map(({ offset, message }) => `${fileName}:${lineCounter.linePos(offset).line}: ${message}`);
    throw new ConsoleError('invalid-input', lines.join('\n'));
  }

  const unreadable = syntaxProblem(document, text);
  if (unreadable) refuse([unreadable]);
  const unset = fillInReferences(document, dirname(fileName), environment);
  if (unset.length > 0) refuse(unset);

  const written = document.toJS() ?? {};
  const { config, problems } = applyPresets(written);
  if (problems.length > 0) refuse(problems.map((problem) => locate(document, problem)));

  const parsed = configSchema.safeParse(config);
  if (!parsed.success) refuse(problemsOf(parsed.error.issues).map((problem) => locate(document, problem)));
  for (const [name, settings] of Object.entries(parsed.data.sources)) {
    const earlier = underEarlierPresets(written.sources[name]);
    if (earlier.length > 0) Object.assign(settings, { underEarlierPresets: earlier });
  }
  return parsed.data;
}

export function loadConfig(file: string): Config {
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw new ConsoleError(
      'invalid-input',
      `${file} cannot be read as UTF-8 text: ${(error as Error).message}`,
    );
  }
  // YAML takes a lone CR for a line end, but the parser does not.
  return parseConfig(text.replace(/\r\n?/g, '\n'), file);
}
