import { unescape } from 'node:querystring';
import { escapeReferences } from '@/contract/config/config-text';
import { looksSecret, plainKey } from '@/contract/postgres-url/keys';

const parameterVariables = new Map([
  ['password', 'OUTBOX_PASSWORD'],
  ['sslpassword', 'OUTBOX_SSL_PASSWORD'],
]);

/** The variable that stands for a key's value, if that is a secret. `sslkey` only names a file. */
function variableFor(key: string): string | undefined {
  const name = plainKey(key);
  const isSecret = name !== 'sslkey' && looksSecret(name);
  return (
    parameterVariables.get(name) ??
    (isSecret ? `OUTBOX_${name.toUpperCase().replace(/\W/g, '_')}` : undefined)
  );
}

/** The URL as a config file writes it, with a reference to an environment variable in place of each password. */
export function hidePasswords(url: string): { url: string; variables: string[] } {
  const variables = new Set<string>();
  function refer(variable: string): string {
    variables.add(variable);
    return `\${${variable}}`;
  }
  const hidden = escapeReferences(url)
    // A password may hold an @ of its own: the host follows the last one.
    .replace(/^([^/]*\/\/[^:/?]*:)[^/?]+@/, (_, start: string) => `${start}${refer('OUTBOX_PASSWORD')}@`)
    .replace(/([?&])([^=&?]+)=[^&]+/g, (parameter, separator: string, name: string) => {
      const variable = variableFor(unescape(name.replaceAll('+', ' ')));
      return variable ? `${separator}${name}=${refer(variable)}` : parameter;
    });
  return { url: hidden, variables: [...variables] };
}
