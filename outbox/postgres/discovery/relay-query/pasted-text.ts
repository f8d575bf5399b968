import { ConsoleError } from '@/contract/errors';
import { valueOf } from '@/outbox/postgres/discovery/conditions';
import { type ScanToken, tokensOf } from '@/outbox/postgres/parser';

export interface Parameter {
  /** As `--param` names it: its own name, or else its number. */
  name: string;
  /** As the statement writes it. */
  written: string;
  /** The string that it stands in, such as `%s seconds`. */
  within?: string;
}

export interface PastedStatement {
  /** Without comments, and with `$1` for the first of `parameters`, and so on. */
  sql: string;
  parameters: Parameter[];
  /** The values that a log printed after the statement. */
  loggedValues: Map<string, string>;
}

/** How templates and format strings mark a parameter. `$tag$` opens a string. */
const templateMarks =
  /[$#]?\{((?:[^{}]|\{[^{}]*\})+)\}|%\((\w+)\)[sd]|%[sd]\b|(?<![\w$])\$([a-zA-Z_]\w*)(?![\w$])/;
/** How drivers mark one. `::` is a cast, and `?|` is an operator of jsonb. */
const driverMarks = /[$?](\d+)|(?<!:):(\w+)|@(\w+)|sqlc\.n?arg\((\w+)\)|(?<!@)\?(?![|&])/;
/** Narrower, so that an array or a pattern for LIKE is not taken for a parameter. */
const marksInStrings =
  /[$#]\{((?:[^{}]|\{[^{}]*\})+)\}|(?<=^')(?:%\((\w+)\)[sd]|%[sd](?=[ '])|\{(\w+)\}(?= ))/;
const marks = new RegExp(`(interval\\s+)?(${templateMarks.source}|${driverMarks.source})`, 'gi');

/** Where PostgreSQL's own log, and then Rails's, lists the values. */
const loggedLists = [
  { start: /^.*\bDETAIL:\s+parameters:/im, value: /\$\d+ = ('(?:[^']|'')*'|NULL)/g, read: valueOf },
  { start: /\s\[\[(?:"|nil)/, value: /\[(?:"[^"]*"|nil), ("[^"]*"|[^\]]*)\]/g, read: unquoted },
];

function unquoted(text: string): string {
  return text.replace(/^"(.*)"$/s, '$1');
}

/** A template's mark may hold code. It goes by its variable, since `quote(a)` and `quote(b)` are two parameters. */
function variableIn(code: string): string {
  const paths = [...code.matchAll(/(\w[\w.]*)(\s*\()?/g)];
  const variable = paths.find(([, path = '', call]) => !call && !/^\d/.test(path)) ?? paths[0];
  return variable?.[1] ?? code;
}

/** Drops a log line's prefix, or the code before a string and the quote that closes it. */
function withoutSurroundings(text: string): string {
  const code = text.replace(/^\s*--.*$/gm, '');
  const start = code.search(
    /\b(?:select\b(?!\s*[(:=])|select\s+\(|with\s+[\w"]+[^;]*?\bas\b|update\s+\S+[^;]*?\bset\b|delete\s+from\b|insert\s+into\b)/i,
  );
  if (start < 0)
    throw new ConsoleError('invalid-input', "The relay's query has no SELECT, UPDATE or DELETE statement.");
  const [, opening = '', parentheses = ''] = /("""|'''|["'`]?)\s*(\(*)\s*$/.exec(code.slice(0, start)) ?? [];
  const statement = code.slice(start);
  if (!opening) return parentheses + statement;
  const end =
    opening === '`' || opening.length === 3 ? statement.indexOf(opening) : statement.lastIndexOf(opening);
  const quoted = parentheses + (end < 0 ? statement : statement.slice(0, end));
  return quoted.replace(/(["'])\s*\+\s*\1|\\[nrt]/g, ' ').replace(/\\(["'])/g, '$1');
}

const isComment = ({ tokenName }: ScanToken): boolean => tokenName.endsWith('_COMMENT');
const isString = ({ tokenName }: ScanToken): boolean => tokenName === 'SCONST';

/** Makes SQL of a statement as people copy it from code or from a log. */
export async function readPastedText(text: string): Promise<PastedStatement> {
  const list = loggedLists.find(({ start }) => start.test(text));
  const listAt = list ? text.search(list.start) : text.length;
  const logged = list
    ? [...text.slice(listAt).matchAll(list.value)].map(([, value = '']) => list.read(value))
    : [];
  const statement = Buffer.from(withoutSurroundings(text.slice(0, listAt)));

  const parameters: Parameter[] = [];
  let unnamed = 0;
  function placeholderFor(written: string, names: unknown[], within?: string): string {
    const name = variableIn(names.find((one) => typeof one === 'string') ?? String((unnamed += 1)));
    return `$${parameters.push({ name, written, within })}`;
  }
  const numbered = (code: string): string =>
    code.replace(marks, (_, interval: string | undefined, written: string, ...groups: unknown[]) => {
      const placeholder = placeholderFor(written, groups.slice(0, -2));
      return interval ? ` ${placeholder}::interval ` : ` ${placeholder} `;
    });

  let [sql, copied] = ['', 0];
  for (const token of await tokensOf(statement.toString())) {
    if (!isComment(token) && !isString(token) && !token.text.startsWith('"')) continue;
    const before = statement.toString('utf8', copied, token.start);
    copied = token.end;
    const usesJsonOperator = isString(token) && /\?\s*$/.test(before);
    sql += usesJsonOperator ? `${numbered(before.trimEnd().slice(0, -1))} ? ` : numbered(before);
    const mark = isString(token) && marksInStrings.exec(token.text);
    if (!mark) sql += isComment(token) ? ' ' : token.text;
    else {
      const placeholder = placeholderFor(mark[0], mark.slice(1), valueOf(token.text));
      sql = /interval\s*$/i.test(sql)
        ? sql.replace(/interval\s*$/i, `${placeholder}::interval`)
        : sql + placeholder;
    }
  }
  sql += numbered(statement.toString('utf8', copied));
  return { sql, parameters, loggedValues: new Map(logged.map((value, index) => [String(index + 1), value])) };
}
