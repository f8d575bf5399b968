import { contentOf, jsonTokens, unescapeJson } from '@/contract/json-tokens';

const longestLine = 500;

/** A stack frame, or a line that only joins frames, in Java, .NET, Node, Python, Go, Ruby or PHP. */
const frame =
  /^(?:\s+\S|at \S+ ?\(|goroutine \d|#\d+ |Stack trace:|Traceback \(|--- |During handling of|The above exception)/;
const innerException = /^\s*(?:Caused by:|--->|\[cause\]:)\s*(.*)/;
const pythonException = /^[A-Za-z_][\w.]*(?::|$)/;

/** The lines that say what went wrong: the outermost error and, if it names one, the root cause. */
function textHeadline(text: string): string {
  if (!text.includes('\n')) return text.slice(0, longestLine).trim();
  const lines = text.trim().split(/\r?\n|\r/);
  if (text.includes('Traceback (most recent call last)')) {
    const lastFrame = lines.findLastIndex((line) => /^\s+File "/.test(line));
    const exception = lines.slice(lastFrame + 1).find((line) => pythonException.test(line));
    if (exception) return exception.slice(0, longestLine);
  }
  const messages = lines.filter((line) => line.trim() !== '' && !frame.test(line));
  const [first = lines[0] ?? ''] = messages;
  // "Request failed:" says nothing without the line after it.
  const next = lines[lines.indexOf(first) + 1] ?? '';
  const outer = /:\s*$/.test(first) && !/^\s*(at |File ")/.test(next) ? `${first} ${next.trim()}` : first;
  const root = lines
    .map((line) => innerException.exec(line)?.[1])
    .findLast((inner) => inner && inner !== outer);
  return [outer, ...(root && !outer.includes(root) ? [root] : [])]
    .map((line) => line.slice(0, longestLine).trim())
    .join(' ← ');
}

const fieldNames = {
  name: /^(?:name|type|class|exception(?:_?(?:type|class))?|error_?(?:type|class)|kind)$/i,
  message: /^(?:message|msg|error(?:_?(?:message|description))?|err|reason|title|detail|description|value)$/i,
  stack: /^(?:stack(?:_?trace)?|traceback)$/i,
  code: /^(?:(?:error_?|status_?)?code|errno|sql_?state|(?:http_?)?status)$/i,
};

/** The scalars that describe an error, outermost first. The JSON may be cut short. */
function errorFields(text: string): { key: string; value: string }[] {
  const found = [];
  let depth = 0;
  let key = 'message';
  for (const token of jsonTokens(text)) {
    if (token.kind === 'open') depth += 1;
    else if (token.kind === 'close') depth -= 1;
    else if (token.kind === 'key') key = contentOf(text, token);
    else if (token.kind === 'string') found.push({ depth, key, value: unescapeJson(contentOf(text, token)) });
    else if (token.kind === 'literal') found.push({ depth, key, value: text.slice(token.start, token.end) });
  }
  return found.filter(({ value }) => value !== '' && value !== 'null').sort((a, b) => a.depth - b.depth);
}

function jsonHeadline(text: string): string | undefined {
  const fields = errorFields(text);
  const named = (pattern: RegExp): typeof fields => fields.filter(({ key }) => pattern.test(key));
  const [name] = named(fieldNames.name);
  const [stack] = named(fieldNames.stack).filter(({ value }) => !/^\s*at /.test(value));
  // A stack begins with the name and the message, and a long one may have pushed them out of the text.
  const messages = stack
    ? [stack]
    : named(fieldNames.message)
        .filter(({ value }) => !/^(true|false)$/.test(value))
        .slice(0, 2);
  if (!name && messages.length === 0) return undefined;
  const message = [...new Set(messages.map(({ value }) => textHeadline(value)))].join(': ');
  const codes = named(fieldNames.code)
    .slice(0, 2)
    .map(({ key, value }) => `${key}=${value.slice(0, 60)}`);
  const title = name && !stack && !message.includes(name.value) ? [name.value.slice(0, 200)] : [];
  return [[...title, message].filter(Boolean).join(': '), ...new Set(codes)].join(' ');
}

/** One line for an error of any shape. */
export function headlineOf(text: string): string {
  if (!/^\s*(?:\{\s*"|\[\s*[{"]|"[^]*"\s*$)/.test(text)) return textHeadline(text);
  return jsonHeadline(text) ?? text.replace(/\s+/g, ' ').slice(0, longestLine);
}
