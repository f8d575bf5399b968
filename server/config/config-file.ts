import { dirname } from 'node:path';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { ConsoleError } from '@/contract/errors';
import type { ConfigInputs } from './config-inputs';
import type { ConfigProblem, LocatedProblem } from './config-problems';
import { type Environment, fillInReferences } from './fill-in-references';
import { syntaxProblem } from './syntax-problem';

/** One YAML file of a config. */
export interface ConfigFile {
  name: string;
  /** What it says, with its references filled in. */
  written: unknown;
  lineOf(path: PropertyKey[]): number;
  locate(problem: ConfigProblem): FileProblem;
}

export interface FileProblem {
  file: string;
  line: number;
  message: string;
}

export function refuse(problems: FileProblem[]): never {
  const lines = problems
    .toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)
    .map(({ file, line, message }) => `${file}:${line}: ${message}`);
  throw new ConsoleError('invalid-input', lines.join('\n'));
}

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

export function parseConfigFile(
  savedText: string,
  name: string,
  environment: Environment,
  inputs: ConfigInputs,
): ConfigFile {
  // YAML takes a lone CR for a line end, but the parser does not.
  const text = savedText.replace(/\r\n?/g, '\n');
  const lineCounter = new LineCounter();
  // Pretty errors would quote the line, and with it perhaps a password.
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const inFile = ({ offset, message }: LocatedProblem): FileProblem => ({
    file: name,
    line: lineCounter.linePos(offset).line,
    message,
  });

  const unreadable = syntaxProblem(document, text);
  if (unreadable) refuse([inFile(unreadable)]);
  const unset = fillInReferences(document, dirname(name), environment, inputs);
  if (unset.length > 0) refuse(unset.map(inFile));

  return {
    name,
    // Hundreds of sources may share one anchor, and the default allows 100.
    written: document.toJS({ maxAliasCount: 100_000 }) ?? {},
    lineOf: (path) => inFile(locate(document, { path, message: '' })).line,
    locate: (problem) => inFile(locate(document, problem)),
  };
}
