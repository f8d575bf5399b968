// No message here quotes a value of the URL, which may be a secret.
import { ConsoleError } from '@/contract/errors';
import { postgresScheme } from './as-url';
import { type FollowedKey, isFollowed, isIgnored, plainKey, refusalOf } from './keys';

export interface PostgresUrl {
  /** Up to the query, with the scheme `postgres://`. */
  base: string;
  /** With libpq's values. `search_path` is also taken from `schema` and `options`, and `sslmode` from its stand-ins. */
  keys: Partial<Record<FollowedKey, string>>;
  /** The other keys, which are taken for settings of the server. */
  settings: Record<string, string>;
}

type Keys = PostgresUrl['keys'];

function refuse(message: string): never {
  throw new ConsoleError('invalid-input', message);
}

/** The values that libpq has for a key, each with what other drivers write for it. */
const choices: Partial<Record<FollowedKey, Record<string, string[]>>> = {
  sslmode: {
    disable: [],
    allow: [],
    prefer: [],
    require: ['no-verify'],
    'verify-ca': ['verifyca'],
    'verify-full': ['verifyfull'],
  },
  target_session_attrs: {
    any: [],
    'read-write': ['readwrite'],
    'read-only': ['readonly'],
    primary: ['master', 'preferprimary', 'prefer-primary'],
    standby: ['secondary', 'slave'],
    'prefer-standby': ['prefersecondary', 'preferslave', 'preferstandby'],
  },
  channel_binding: { disable: [], prefer: [], require: [] },
  sslaccept: { strict: [], accept_invalid_certs: [] },
};

function libpqValue(name: FollowedKey, key: string, value: string): string {
  const known = choices[name];
  if (!known || (value === '' && name !== 'sslmode')) return value;
  const names = Object.keys(known);
  const found = names.find((one) => [one, ...(known[one] ?? [])].includes(value.toLowerCase()));
  return found ?? refuse(`expected ${key} to be ${names.slice(0, -1).join(', ')} or ${names.at(-1)}`);
}

function sslModeOf({ sslmode, ssl, sslaccept, sslfactory }: Keys): string | undefined {
  if (sslfactory && !/^org\.postgresql\.ssl\.(NonValidating|DefaultJavaSSL|LibPQ)Factory$/.test(sslfactory))
    refuse(
      'the key sslfactory cannot be honoured: the console loads no Java class; use sslmode and sslrootcert',
    );
  const fromSsl = (value: string): string => {
    if (/^(false|0|disable)$/i.test(value)) return 'disable';
    if (/^(allow|prefer|require|verify-ca)$/.test(value)) return value;
    return value === 'no-verify' || sslfactory?.includes('NonValidating') ? 'require' : 'verify-full';
  };
  const mode = sslmode ?? (ssl ? fromSsl(ssl) : undefined);
  return sslaccept === 'strict' && mode !== 'disable' ? 'verify-full' : mode;
}

/** A pooler refuses `options`, so what the console sets in another way is taken out of them. */
function withoutOwnSettings(keys: Keys): Keys {
  let searchPath: string | undefined;
  const setting = /(?<=^|\s)(?:-c\s*|--)([\w-]+)=((?:\\.|[^\s\\])*)/g;
  const options = keys.options?.replace(setting, (whole, key: string, value: string) => {
    if (plainKey(key) !== 'search_path')
      return /_timeout$|^timezone$/i.test(key) && isIgnored(key, value) ? '' : whole;
    searchPath = value.replace(/\\(.)/g, '$1');
    return '';
  });
  const schema = keys.schema && `"${keys.schema.replaceAll('"', '""')}"`;
  return { ...keys, options: options?.trim(), search_path: keys.search_path ?? (schema || searchPath) };
}

function hostaddrAsHost(base: string, { hostaddr, host, port }: Keys): Keys {
  if (!hostaddr) return {};
  const withoutHost = /^postgres:\/\/(?:[^/]*@)?(?::(\d*))?(?:\/|$)/.exec(base);
  if (host || !withoutHost) refuse('the key hostaddr cannot be honoured beside a host: keep one of the two');
  return { host: hostaddr, port: port ?? withoutHost[1] };
}

function checkPassword(url: string): void {
  const withoutValues = url.replace(/(?<=[?&])([^=&?]+)=[^&]*/g, (pair, key: string) =>
    /^(user|password(_file)?|application_name|host|ssl\w+)$/.test(plainKey(key)) ? '' : pair,
  );
  // An @ after the host means that a / or ? in the password cut the URL short, making the password look like the host.
  if (/^[^/]*\/\/[^/?]*[/?].*@/.test(withoutValues))
    refuse('the password holds a / or a ?; write them as %2F and %3F');
}

/** Reads a URL as any common driver writes it. It throws, naming the key, if the console cannot connect as it asks. */
export function readPostgresUrl(url: string): PostgresUrl {
  if (/^prisma(\+postgres)?:/.test(url))
    refuse("this URL leads to Prisma's proxy; use the database's direct URL, which starts with postgres://");
  if (!postgresScheme.test(url)) refuse('expected a URL that starts with postgres:// or postgresql://');
  checkPassword(url);
  const [base = '', query = ''] = url.replace(postgresScheme, 'postgres://').split(/\?(.*)/s);
  const keys: Keys = {};
  const settings: Record<string, string> = {};
  let previous = '';
  for (const [key, value] of new URLSearchParams(query.replace(/#.*/s, ''))) {
    const name = plainKey(key);
    // SQLAlchemy repeats `host` for each server. In a plain URL the last one counts.
    if (name === 'host' && keys.host && /^\w+\+/.test(url)) keys.host += `,${value}`;
    // libpq's older name for sslmode=require, which checks no certificate.
    else if (key === 'requiressl') keys.ssl = value === '1' ? 'require' : 'prefer';
    else if (isFollowed(name)) keys[name] = libpqValue(name, key, value);
    else if (!isIgnored(key, value)) {
      const refusal = refusalOf(key);
      if (previous.endsWith('password') && (value === '' || refusal?.startsWith('remove')))
        refuse('the key after the password is not known; remove it, or write an & in the password as %26');
      if (refusal) refuse(`the key ${key} cannot be honoured: ${refusal}`);
      settings[key] = value;
    }
    previous = name;
  }
  return {
    base,
    keys: { ...withoutOwnSettings(keys), ...hostaddrAsHost(base, keys), sslmode: sslModeOf(keys) },
    settings,
  };
}
