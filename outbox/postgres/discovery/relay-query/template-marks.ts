/** How templates and format strings mark what the code fills in. `$tag$` opens a string. */
export const templateMarks =
  /(?:[:?]?#|\$)?\{((?:[^{}]|\{[^{}]*\})+)\}|\{\}|\\\((?:\w+: )?([^()]+)\)|%\((\w+)\)[sd]|%[sdvLI]\b|(?<![\w$])\$([a-zA-Z_]\w*(?:->\w+)*)(?![\w$])/;

/** A mark may hold code. It goes by its variable, since `quote(a)` and `quote(b)` are two parameters. */
export function variableIn(code: string): string {
  const paths = [...code.replace(/->|::/g, '.').matchAll(/(\w[\w.]*)(\s*\(|\s+\.?(?=\w))?/g)].map(
    ([, path = '', after]) => ({ path, isCalled: after?.endsWith('(') || (!!after && code.startsWith('{')) }),
  );
  const variable = paths.find(({ path, isCalled }) => !isCalled && !/^\d/.test(path));
  return variable?.path ?? paths[0]?.path.replace(/\.\w+$/, '') ?? code;
}

/** Quotes in a mark's code are not SQL's, and would be taken for them. */
export function withoutQuotesInMarks(text: string): string {
  return text.replace(
    /[$#]\{(?:[^{}]|\{[^{}]*\})+\}|\{\{\s*[.$\w][^{}]*\}\}|\{\w[\w.]*[[(][^{}\n]*\}/g,
    (mark) => mark.replace(/["'`]/g, ''),
  );
}

/** A table or a column that the code names, so that the statement does not. */
export interface TemplateName {
  /** As `--param` names it. */
  name: string;
  written: string;
}

/** A mark with any letters and double quotes that belong to the same name, or else a string or a comment, which is passed over. */
const words = new RegExp(
  String.raw`'[^']*'|--.*|/\*[^]*?\*/|"?\w*?(?:${templateMarks.source})(?:\w|${templateMarks.source})*"?`,
  'g',
);
const beforeTable = /(?<!distinct\s+|epoch\s+|for\s+)\b(?:from|update|join)\s+(?:only\s+)?(?:\S+\.)?$/i;
const afterColumn =
  /^\s+(?:is|(?:not\s+)?in)\b|^\s*(?:[<>!]?=|<>?|>)\s*(?:['\d$:@?{%#]|(?:now|true|false)\b|current_)/i;

type Word = TemplateName & { before: string; after: string };

function isName({ name, written, before, after }: Word, all: Word[]): boolean {
  if (beforeTable.test(before) || before.endsWith('.') || after.startsWith('.')) return true;
  if (/^"|\b(nameof|ident(ifier)?)\b/i.test(written)) return true;
  // `:a IS NULL OR a = :a` tests a value.
  const isValue = all.some((other) => other.name === name && /[=<>]\s*$/.test(other.before));
  return !isValue && afterColumn.test(after);
}

/** Writes each mark that stands for a name as the quoted identifier `"{N}"`, where N is its place in `names`. */
export function withNamesQuoted(text: string): { text: string; names: TemplateName[] } {
  const wordAt = (written: string, index: number): Word => {
    const [before, after] = [text.slice(0, index), text.slice(index + written.length)];
    const code = templateMarks.exec(written)?.slice(1).find(Boolean);
    const unnamed = after.startsWith('.') ? 'schema' : beforeTable.test(before) ? 'table' : 'column';
    return { name: code ? variableIn(code) : unnamed, written, before, after };
  };
  const all = [...text.matchAll(words)].flatMap(({ 0: word, index }) =>
    /^('|--|\/\*)/.test(word) ? [] : [wordAt(word, index)],
  );
  const certain = all.filter((word) => isName(word, all));
  const named = all.filter(
    (word) =>
      certain.includes(word) ||
      (!word.written.startsWith('%') && certain.some(({ name }) => `${word.name}.`.startsWith(`${name}.`))),
  );
  const names = [...new Map(named.map(({ name, written }) => [name, { name, written }])).values()];
  const quoted = named.reduceRight((result, { name, written, before }) => {
    const place = names.findIndex((one) => one.name === name);
    return `${before}"{${place}}"${result.slice(before.length + written.length)}`;
  }, text);
  return { text: quoted, names };
}
