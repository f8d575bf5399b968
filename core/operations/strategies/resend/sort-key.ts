const decimal = /^(-?)(\d{1,30})(?:\.(\d+))?$/;
const fractionDigits = 9;
const zero = 10n ** 40n;
const longestText = 150;

/** Numbers by their value, then texts, then nulls. */
function sortable(text: string | null): string {
  if (text === null) return '3';
  const [, sign = '', whole, fraction = ''] = decimal.exec(text) ?? [];
  if (whole === undefined) return `2${text.slice(0, longestText)}`;
  const scaled = BigInt(sign + whole + fraction.padEnd(fractionDigits, '0').slice(0, fractionDigits));
  return `1${(zero + scaled).toString(16).padStart(34, '0')}`;
}

/** Bytes that sort as a database sorts rows by these values. */
export function sortKeyOf(values: (string | null)[]): Buffer {
  return Buffer.from(values.map(sortable).join('\0'));
}
