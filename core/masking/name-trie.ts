interface TrieNode {
  endsName: boolean;
  /** By character code, in both cases. */
  next: (TrieNode | undefined)[];
}

const asciiCodes = 128;
const isAlphanumeric = Array.from({ length: asciiCodes }, (_, code) =>
  /[a-z0-9]/i.test(String.fromCharCode(code)),
);

export const fitsTrie = (name: string): boolean => /^[a-z0-9]+$/.test(name);

function trieOf(names: string[]): TrieNode {
  const newNode = (): TrieNode => ({ endsName: false, next: Array.from({ length: asciiCodes }) });
  const root = newNode();
  for (const name of names) {
    let node = root;
    for (const letter of name) {
      const child = (node.next[letter.charCodeAt(0)] ??= newNode());
      node.next[letter.toUpperCase().charCodeAt(0)] = child;
      node = child;
    }
    node.endsName = true;
  }
  return root;
}

/**
 * Tells whether a text has one of the names, in any case and with any punctuation between its letters.
 *
 * A regular expression would be shorter. But V8 stops optimizing new ones once a process has compiled much code, and
 * one with this many alternatives then takes ten to a hundred times as long.
 */
export function nameFinder(names: string[]): (text: string) => boolean {
  const root = trieOf(names);
  return (text) => {
    for (let start = 0; start < text.length; start += 1) {
      const first = text.charCodeAt(start);
      let node = first < asciiCodes ? root.next[first] : undefined;
      for (let at = start + 1; node && !node.endsName && at < text.length; at += 1) {
        const code = text.charCodeAt(at);
        if (code < asciiCodes && isAlphanumeric[code]) node = node.next[code];
      }
      if (node?.endsName) return true;
    }
    return false;
  };
}
