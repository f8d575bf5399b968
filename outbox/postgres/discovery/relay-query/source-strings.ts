// String literals as the common languages write and join them.

/** How a string starts, with a prefix such as `f`, `sql`, `r#` or `$@`. */
export const opening = /(?:\b[a-zA-Z]{1,3}#*|[$@]{1,2})?(?:"""|'''|["'`])/.source;

const blank = /(?:\s|\\\n|\/\/.*\n|# .*\n|\/\*[^*]*\*\/)*/.source;
const operator = /(?:\+\+?|\.\.?(?=[\s$"']|\w+::)|<>|\|\||&)/.source;
const parentheses = /\((?:[^()]|\([^()]*\))*\)/.source;
const operand = String.raw`(?:[$\w]|${parentheses})(?:[$\w]|::|->|\.(?=[a-zA-Z_])|${parentheses}|\[[^\]]*\])*`;

/** What may stand between two parts of one string: an operator or nothing, a call that appends, or a list's comma. */
const joints = [
  `${blank}(?:${operator}${blank})?`,
  String.raw`[\s);]*(?:\$?\w+\s*(?:\+=|\.=|<<)|\w*\.(?:[aA]ppend(?:Line)?|WriteString|push(?:_str)?)\()\s*`,
  String.raw`\s*,${blank}(?=${opening}\s*(?:from|where|and|or|set|join|order by|limit|for update|returning)\s)`,
];
const nextString = new RegExp(`^(?:${joints.join('|')})(${opening})`, 'i');
const nextOperand = new RegExp(`^${blank}${operator}${blank}(${operand})`);

const escapes: Record<string, string> = { n: '\n', r: ' ', t: ' ', s: ' ' };

export interface SourceString {
  text: string;
  /** The code after it. */
  rest: string;
}

/** `code` starts inside the string. One that never closes ends with the code. */
function readLiteral(code: string, opened: string): SourceString {
  const [, prefix = '', quote = '"'] = /^([^"'`]*)(.+)$/.exec(opened) ?? [];
  const closing = quote + prefix.replace(/[^#]/g, '');
  const pieces = [
    // The code in a template's mark may have strings of its own.
    /[$#]\{(?:[^{}\n]|\{[^{}\n]*\})*\}|\{\w[\w.]*[[(][^{}\n]*\}/.source,
    ...(/[#@]/.test(prefix) ? [] : [/\\([nrts\n"'`$\\])/.source]),
    // Quotes that are doubled, or that a log has not escaped.
    ...(/^["']$/.test(closing) ? [quote + quote, `${quote}\\w[^${quote}\\n]*${quote}`] : []),
    closing,
  ];
  let [text, copied] = ['', 0];
  for (const { 0: piece, 1: escaped, index } of code.matchAll(new RegExp(pieces.join('|'), 'g'))) {
    text += code.slice(copied, index);
    copied = index + piece.length;
    if (piece === closing) return { text, rest: code.slice(copied) };
    text += escaped ? (escapes[escaped] ?? escaped) : piece === quote + quote ? quote : piece;
  }
  return { text: text + code.slice(copied), rest: '' };
}

function withLaterParts({ text, rest }: SourceString, separator: string): SourceString {
  const string = nextString.exec(rest);
  if (string) {
    const next = readLiteral(rest.slice(string[0].length), string[1] ?? '');
    return withLaterParts({ text: text + separator + next.text, rest: next.rest }, ' ');
  }
  const [matched, code] = nextOperand.exec(rest) ?? [];
  if (!matched || !code) return { text, rest };
  return withLaterParts({ text: `${text}\${${code}}`, rest: rest.slice(matched.length) }, '');
}

/** A string with all that is joined to it. A variable among its parts becomes a template's mark. */
export function readSourceString(code: string, opened: string): SourceString {
  const { text, rest } = withLaterParts(readLiteral(code, opened), ' ');
  // Scala and Kotlin mark the margin of a long string.
  return { text: text.replace(/^[ \t]*\|(?!\|)/gm, ''), rest };
}
