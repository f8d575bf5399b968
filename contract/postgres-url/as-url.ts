import { plainKey } from './keys';

/** With the prefixes and suffixes that name a driver, as in `jdbc:postgresql://` and `postgresql+asyncpg://`. */
export const postgresScheme =
  /^(jdbc:|r2dbc:(pool:)?)?(postgres(ql)?|postgis|(pdo[-_])?pgsql|pg|pgx\d?|ecto)(\+\w+)?:\/\//i;

type Pair = [key: string, value: string];

/** Undefined unless the pattern's matches cover the whole text. */
function pairsOf(text: string, pattern: RegExp, unquote: (value: string) => string): Pair[] | undefined {
  const matches = [...text.matchAll(pattern)];
  if (matches.map(([match]) => match).join('') !== text) return undefined;
  return matches.map(([, key = '', value = '']) => [key.trim(), unquote(value)]);
}

/** libpq and Go: `host=db password='a b'`. */
const spacedPairs = (text: string): Pair[] | undefined =>
  pairsOf(text, /([\w.]+)\s*=\s*('(?:[^'\\]|\\.)*'|(?:[^\s'\\]|\\.)(?:[^\s\\]|\\.)*|$)\s*/gy, (value) =>
    value.replace(/^'(.*)'$/s, '$1').replace(/\\(.)/gs, '$1'),
  );

/** Npgsql and PDO: `Host=db;Password="a;b"`. */
const semicolonPairs = (text: string): Pair[] | undefined =>
  pairsOf(text, /([\w .]+)=\s*("(?:[^"]|"")*"|'(?:[^']|'')*'|[^;]*)\s*(?:;[\s;]*|$)/gy, (value) => {
    const [, quote, inner = ''] = /^(["'])(.*)\1$/s.exec(value) ?? [];
    return quote ? inner.replaceAll(quote + quote, quote) : value.trim();
  });

function hostsOf(hosts: string, ports: string): string {
  const portList = ports.split(',');
  const withPort = (host: string, index: number): string => {
    const port = portList[index] ?? portList[0];
    if (/^(\[.*\]|[^:]+):\d+$/.test(host)) return host;
    const name = host.includes(':') ? `[${host.replace(/[[\]]/g, '')}]` : encodeURIComponent(host);
    return port ? `${name}:${encodeURIComponent(port)}` : name;
  };
  return hosts.split(',').map(withPort).join();
}

function urlOf(pairs: Pair[]): string | undefined {
  const parts = new Map<string, string>();
  const query = new URLSearchParams();
  for (const [key, value] of pairs) {
    const name = plainKey(key);
    if (['host', 'port', 'user', 'password', 'dbname'].includes(name)) parts.set(name, value);
    else query.append(key, value);
  }
  if (!parts.has('host') && !parts.has('dbname')) return undefined;
  const encoded = (name: string): string => encodeURIComponent(parts.get(name) ?? '');
  const login = encoded('user') + (encoded('password') && `:${encoded('password')}`);
  const hosts = hostsOf(parts.get('host') ?? '', parts.get('port') ?? '');
  return `postgres://${login && `${login}@`}${hosts}/${encoded('dbname')}${query.size > 0 ? `?${query}` : ''}`;
}

/**
 * What was pasted, as a URL: without a `NAME=` and quotes around it, or made from `key=value` pairs. A URL stays as it
 * is written, since approvals are bound to its text. So does text that is none of these.
 */
export function asUrl(pasted: string): string {
  const text = pasted
    .replace(/^(export\s+)?[\w.]+\s*=\s*(?=["']?[\w:+-]+:\/\/)/, '')
    .replace(/^(["'])(.*)\1$/s, '$2')
    .replace(/^jdbc:postgresql:(?!\/)/, 'jdbc:postgresql:///');
  if (/^[\w:+-]+:\/\//.test(text)) return text;
  const list = text.replace(/^pgsql:/, '');
  const pairs = /^[\w ]+=[^\s;]*\s*;/.test(list) ? semicolonPairs(list) : spacedPairs(list);
  return (pairs && urlOf(pairs)) ?? text;
}
