import type { MaskingSettings } from '@/contract/config/messages';

/** Words that mask a key wherever they occur in it: `passwordHash`. */
const secretNames =
  `password passwd pwd passphrase secret authorization cookie credential apikey accesskey privatekey
  connectionstring cvv cvc`.split(/\s+/);

/** Words that are also in everyday use, and so mask a key only at its end: `accessToken`, but not `tokenCount`. */
const everydayNames =
  `token jwt otp email emailaddress phone phonenumber mobilenumber ssn iban cardnumber creditcard accountnumber passport
  passportnumber taxid dateofbirth birthdate dob firstname lastname fullname surname street streetaddress
  addressline homeaddress postaladdress billingaddress shippingaddress`.split(/\s+/);

export interface KeyNames {
  /** Lower case, with nothing between their words. */
  names: string[];
  kindOf(key: string): 'secret' | 'everyday' | undefined;
}

function wordsOf(key: string): string[] {
  const words = key.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}+|\p{N}+/gu) ?? [];
  return words.map((word) => word.toLowerCase());
}

const joined = (key: string): string => wordsOf(key).join('');

/** A short name must be whole words, or `ssn` would mask `className`. */
function endsWithName(words: string[], name: string): boolean {
  const text = words.join('');
  const ending = [name, `${name}s`].find((form) => text.endsWith(form));
  if (ending === undefined) return false;
  return name.length >= 5 || words.some((_, index) => words.slice(index).join('') === ending);
}

const longestKey = 200;
const mostRemembered = 5000;

export function keyNamesOf({ defaults, keys, allow }: MaskingSettings): KeyNames {
  const allowed = new Set(allow.map(joined));
  const builtIn = (names: string[]): string[] => (defaults ? names.filter((name) => !allowed.has(name)) : []);
  const secret = [...builtIn(secretNames), ...keys.map(joined)];
  const everyday = builtIn(everydayNames);

  function classify(key: string): ReturnType<KeyNames['kindOf']> {
    const words = wordsOf(key);
    if (allowed.has(words.join(''))) return undefined;
    const beginnings = words.map((_, index) => words.slice(0, index + 1));
    const text = words.join('');
    const holds = (name: string): boolean =>
      text.includes(name) && beginnings.some((beginning) => endsWithName(beginning, name));
    if (secret.some(holds)) return 'secret';
    const unnumbered = /\d$/.test(text) ? words.slice(0, -1) : words;
    return everyday.some((name) => text.includes(name) && endsWithName(unnumbered, name))
      ? 'everyday'
      : undefined;
  }

  const remembered = new Map<string, ReturnType<KeyNames['kindOf']>>();
  return {
    names: [...secret, ...everyday],
    kindOf(wholeKey) {
      const key = wholeKey.slice(-longestKey);
      if (remembered.size > mostRemembered) remembered.clear();
      if (!remembered.has(key)) remembered.set(key, classify(key));
      return remembered.get(key);
    },
  };
}
