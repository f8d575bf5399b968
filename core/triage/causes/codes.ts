import { STATUS_CODES } from 'node:http';

const gap = String.raw`[\s"'\]:=(\[#：]{0,4}$`;
const codeLabel = new RegExp(
  String.raw`(?:sql[ _]?state|errno|(?:error|status|exit|reply|response|return|result)[ _-]?code|exit status|\bcode(?="?\s?[:=]))${gap}`,
  'i',
);
const statusLabel = new RegExp(
  String.raw`(?:https?(?:/[\d.]+)?|status|statut|estado|stato|code|código|codice|error|erreur|erro|fehler|exception|returned|respon(?:se|ded)(?: with)?|replied|answered|got|received|success|smtp|lỗi|ошибка|код|статус|状态码?|ステータス|コード)${gap}`,
  'i',
);
const quantity = /^ ?(?:ms|milli|s\b|sec|bytes?|[kmg]i?b\b|rows?|items?|records?|messages?|times|of\b)/i;

/** Words that have a digit and name something, rather than count or identify it. */
const nameWithDigit =
  /^(?:[A-Z][A-Za-z\d]*(?:Exception|Error|Fault)|(?:[A-Z][a-z]{2,})+V\d|(?:ORA|PLS)-\d{5}|utf-?\d+|x509|[Ss]3|sha-?\d+|base64|o?auth2|http2|ipv[46]|u?int(?:8|16|32|64)|float(?:32|64)|ERR_[A-Z\d_]+)$/;

/** Whether the word at this place says what kind of error it is: a status code, a SQLSTATE or a name. */
export function isCode(text: string, start: number, word: string): boolean {
  if (word.length > 5 || !/^-?[\dA-Z]+$/.test(word)) return nameWithDigit.test(word);
  const before = text.slice(Math.max(0, start - 24), start);
  const after = text.slice(start + word.length, start + word.length + 36);
  if (codeLabel.test(before)) return true;
  if (/^[2-5]\d\d$/.test(word)) {
    const phrase = STATUS_CODES[word];
    if (phrase && /^[ :(-]{1,3}[A-Z]/.test(after) && after.toLowerCase().includes(phrase.toLowerCase()))
      return true;
    return (start === 0 || statusLabel.test(before)) && !quantity.test(after);
  }
  // Npgsql's "23505: duplicate key" and gRPC's "14 UNAVAILABLE:".
  if (word.length === 5)
    return /(?:Exception(?: \(0x\w+\))?|ERROR): +$/.test(before) && after.startsWith(':');
  return /^ [A-Z_]{7,}:/.test(after) || word === 'S3';
}

/** Whether a quoted value is such a code, as in `Client error '401 Unauthorized'` or `"code":"invalid_grant"`. */
export function isQuotedCode(text: string, start: number, content: string): boolean {
  if (/^[\w.]+(?:Exception|Error)$/.test(content)) return true;
  if (content === `${content.slice(0, 3)} ${STATUS_CODES[content.slice(0, 3)]}`) return true;
  const before = text.slice(Math.max(0, start - 24), start);
  if (/^\w{1,5}$/.test(content) && isCode(text, start + 1, content)) return true;
  return /^[A-Za-z_.]{1,40}$/.test(content) && /(?:code|error|status|sqlstate)["']?\s?[:=]\s?$/i.test(before);
}
