import { ConsoleError } from '@/contract/errors';
import { opening, readSourceString, type SourceString } from './source-strings';

/** One way to read a paste as SQL. */
export interface Reading {
  text: string;
  /** The conditions that the code may add to it. */
  optional: string[];
  /** The code has another statement that selects rows. */
  hasAnother?: boolean;
}

type Found = SourceString & Pick<Reading, 'hasAnother'>;

const statementStart =
  /(?<![<\w.$/])(?:select\b(?!\s*[(:=])|select\s+\(|with\s+(?:recursive\s+)?[\w"]+\s*(?:\([^()]*\)\s*)?\bas\b(?!\s+\w+\s*[:,])|update\s+\S+[^;]*?\bset\b|delete\s+from\b|insert\s+into\b)/gi;
const comments = /\/\*[^]*?\*\/|(?<!\S)(?:\/\/|#) .*/g;
const openingAtEnd = new RegExp(String.raw`(${opening})(?:[\s(|]|\\[nrt\n])*$`);
const conditionInString = /(["'`])\s*((?:and|or|where)\s(?:(?!\1).)+)\1/gi;

/** What follows a statement in a log, in Markdown, in XML or in a function. */
const statementEnd =
  /^\s*(?:↳|```|\[?\d{4}-\d\d-\d\d[T ]\d\d:|\d\d:\d\d:\d\d|Duration:)|; args=|<\/(?:select|update|delete)>|;\s*(?:(?:if|return|end|raise|get|perform)\b|\w+\s*:=)/im;

/** Where a statement that is in no string ends, given what stands before it. */
function endsAfter(before: string): RegExp[] {
  const hereTag = /<<[<~-]?['"]?(\w+)['"]?.*\s*$/.exec(before)?.[1];
  const dollarTag = /\$(\w*)\$(?![^]*\$\w*\$)/.exec(before)?.[1];
  return [
    statementEnd,
    hereTag && new RegExp(String.raw`^\s*${hereTag}\b`, 'm'),
    dollarTag !== undefined && new RegExp(String.raw`\$${dollarTag}\$`),
    /\bfor\s+\w+\s+in[\s(]*$/i.test(before) && /\bloop\b/i,
  ].filter((end) => end instanceof RegExp);
}

function bareStatement(before: string, code: string): string {
  const whole = (/[\s(]*$/.exec(before)?.[0] ?? '').replace(/\s/g, '') + code;
  const statement = endsAfter(before).reduce((text, end) => text.split(end)[0] ?? '', whole);
  // A function's variables take the result.
  return statement.replace(/(?<!insert\s*)\s+into\s+(?:strict\s+)?[\w.]+(?:\s*,\s*[\w.]+)*/gi, '');
}

/** MyBatis keeps its statements in XML. */
function withoutXml({ text, optional, hasAnother }: Reading): Reading {
  const decoded = text
    .replace(/<!\[CDATA\[|\]\]>|<!--[^]*?-->|<\/(?:where|script)>/g, ' ')
    .replace(/&lt;/g, '<')
    .replace(/&gt;/g, '>');
  const conditional = /<if test=(?:"[^"]*"|'[^']*')\s*>\s*([^]*?)\s*<\/if>/g;
  return {
    hasAnother,
    text: decoded
      .replace(conditional, ' ')
      .replace(/<where>\s*(?:and\b)?/gi, ' where ')
      .replace(/<include refid="([\w.]+)"\s*\/>/g, '#{$1}')
      .replace(/<foreach [^>]*collection="([\w.]+)"[^]*?<\/foreach>/g, '(#{$1})'),
    optional: [...optional, ...[...decoded.matchAll(conditional)].map(([, clause = '']) => clause)],
  };
}

function readingOf({ text, rest, hasAnother }: Found): Reading {
  const [before = ''] = rest.split(statementStart);
  return {
    hasAnother,
    text,
    optional: [...before.matchAll(conditionInString)].map(([, , clause = '']) => clause.trim()),
  };
}

/** Of the statements in a piece of code, the one that takes a batch. A docstring may start like one. */
function pollingString(code: string, starts: number[], searched: string): Found | undefined {
  const strings: SourceString[] = [];
  for (const start of starts) {
    const isInLast = start < code.length - (strings.at(-1)?.rest ?? code).length;
    const opened = isInLast ? null : openingAtEnd.exec(searched.slice(0, start));
    if (opened?.[1]) strings.push(readSourceString(code.slice(opened.index + opened[1].length), opened[1]));
  }
  const statements = strings.filter(({ text }) => !/[a-z]\.\s*$/.test(text));
  const polling =
    statements.find(({ text }) => /\b(limit|fetch|for (no key )?update)\b/i.test(text)) ?? statements[0];
  return (
    polling && {
      ...polling,
      hasAnother: statements.some((one) => one !== polling && /\bselect\b/i.test(one.text)),
    }
  );
}

/** The ways to read what was copied from code or from a log, the likeliest first. */
export function readingsOf(pasted: string): Reading[] {
  const code = pasted.replace(/\r\n/g, '\n').replace(/^\s*--.*$/gm, '');
  const searched = code.replace(comments, (comment) => ' '.repeat(comment.length));
  const starts = [...searched.matchAll(statementStart)].map(({ index }) => index);
  const [start] = starts;
  if (start === undefined)
    throw new ConsoleError(
      'invalid-input',
      "The relay's query has no SELECT, UPDATE or DELETE statement. If a library builds it, paste it from its log.",
    );
  const [before, statement] = [searched.slice(0, start), code.slice(start)];
  const quote = /<<[<~-]?['"]\w+['"]\s*$/.test(before) ? undefined : openingAtEnd.exec(before)?.[1]?.at(-1);
  const strings = quote
    ? // A log may put quotes around a statement and escape none inside it.
      [
        pollingString(code, starts, searched),
        { text: statement.slice(0, statement.lastIndexOf(quote)), rest: '' },
      ]
    : // The copy may have started inside a string.
      [
        { text: bareStatement(before, statement), rest: '' },
        ...['"', '`', "'", '"""'].map((opened) => readSourceString(statement, opened)),
      ];
  return strings.flatMap((string) => (string ? [withoutXml(readingOf(string))] : []));
}
