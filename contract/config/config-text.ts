import { stringify } from 'yaml';

/** Keeps a `${NAME}` in a table's, column's or status's name from being read as an environment variable. */
export function escapeReferences(text: string): string {
  return text.replace(/\$\{[A-Za-z_]\w*\}/g, (reference) => `$${reference}`);
}

/** Settings as YAML that the config file reads back unchanged. */
export function configText(settings: object): string {
  const options = { lineWidth: 0, aliasDuplicateObjects: false, blockQuote: false, doubleQuotedAsJSON: true };
  return escapeReferences(stringify(settings, options)).trimEnd();
}
