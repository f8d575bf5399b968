import { membersOf, rootSpan } from '@/contract/json-spans';

/** `1.10`, `1.1` and `11e-1` give the same, and no digit is lost as it would be in a JavaScript number. */
function normalNumber(text: string): string {
  const [, sign, whole = '', fraction = '', exponent = '0'] =
    /^(-?)(\d+)(?:\.(\d+))?(?:e(.+))?$/i.exec(text) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  const significant = digits.slice(0, [...digits].findLastIndex((digit) => digit !== '0') + 1);
  return significant
    ? `${sign}${significant}e${BigInt(exponent) + BigInt(digits.length - significant.length - fraction.length)}`
    : '0';
}

/** Whether two valid JSON texts are the same value, whatever their spacing and the order of their keys. */
export function isSameJson(one: string, other: string): boolean {
  const pairs = [[one.trim(), other.trim()] as const];
  for (let pair = pairs.pop(); pair; pair = pairs.pop()) {
    const [left, right] = pair;
    const [own, theirs] = pair.map((text) =>
      membersOf(text, rootSpan(text))?.map(({ key, start, end }) => [key, text.slice(start, end)] as const),
    );
    if (!own || !theirs) {
      const [a, b] = pair.map((text) =>
        text.startsWith('"')
          ? JSON.stringify(JSON.parse(text))
          : /^[-\d]/.test(text)
            ? normalNumber(text)
            : text,
      );
      if (a !== b) return false;
      continue;
    }
    const [values, others] = [new Map(own), new Map(theirs)];
    if (left[0] !== right[0] || values.size !== others.size) return false;
    for (const [key, text] of values) {
      const counterpart = others.get(key);
      if (counterpart === undefined) return false;
      pairs.push([text, counterpart]);
    }
  }
  return true;
}
