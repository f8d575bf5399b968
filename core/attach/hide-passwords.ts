import { unescape } from 'node:querystring';
import { escapeReferences } from '@/contract/config/config-text';

const parameterVariables = new Map([
  ['password', 'OUTBOX_PASSWORD'],
  ['sslpassword', 'OUTBOX_SSL_PASSWORD'],
]);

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
      const variable = parameterVariables.get(unescape(name).toLowerCase());
      return variable ? `${separator}${name}=${refer(variable)}` : parameter;
    });
  return { url: hidden, variables: [...variables] };
}
