import { stringify } from 'yaml';
import { configText } from '@/contract/config/config-text';
import { memberNames } from '@/contract/member-names';
import { countOf } from '@/contract/wording';
import { wasPresetRun } from '@/outbox/preset-evidence';
import type { DiscoveredSource, Discovery } from './discover-sources';
import { hidePasswords } from './hide-passwords';

const commentWidth = 100;
const settingOrder = [
  'preset',
  'table',
  'members',
  'with',
  'where',
  'key',
  'timezone',
  'rowSecurity',
  'columns',
  'states',
  'neverTried',
  'relay',
  'warnings',
] as const;

/** Starts with `##`, so that it stays a comment when the file is uncommented. Line breaks in names become spaces. */
function remark(text: string): string[] {
  const oneLine = text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ');
  return (oneLine.match(new RegExp(`\\S.{0,${commentWidth}}(?= |$)|\\S+`, 'gu')) ?? []).map(
    (line) => `## ${line}`,
  );
}

const linesOf = (text: string): string[] => text.split('\n');
const commentedOut = (text: string): string[] => linesOf(text).map((line) => `# ${line}`);
const indented = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

/** The notes that `assumptions` does not list, as with a preset. */
function noteLines({ settings: { assumptions = [] }, notes }: DiscoveredSource): string[] {
  return notes
    .filter(({ text }) => !assumptions.includes(text))
    .flatMap(({ text, unknown }) => remark(`${unknown ? 'To fill in' : 'Assumed'}: ${text}`));
}

function mappingLines({ settings }: DiscoveredSource): string[] {
  return settingOrder.flatMap((name) =>
    settings[name] === undefined ? [] : linesOf(configText({ [name]: settings[name] })),
  );
}

function shownLines({ settings: { assumptions, openQuestions, unavailable } }: DiscoveredSource): string[] {
  if (!assumptions) return [];
  return [
    ...remark(
      'Check these guesses. The console shows them with the source: delete each one once you have settled it.',
    ),
    ...linesOf(configText({ assumptions, openQuestions, unavailable })),
  ];
}

/** The options of `init` that map a table from one statement, quoted for a POSIX shell. */
export function relayQueryOption(query: string): string {
  if (!/["$`\\!]/.test(query)) return `--relay-query "${query}"`;
  return `--relay-query '${query.replaceAll("'", "'\\''")}'`;
}

function originLines({ library, isFromRelayQuery, relayQueries }: DiscoveredSource): string[] {
  if (library) return remark(`An outbox of ${library}.`);
  if (isFromRelayQuery) return remark("Mapped from the relay's query.");
  if (relayQueries.length === 0)
    return remark(
      'Guessed from the table alone. To be sure, run init again with --relay-query and the statement with which the relay picks its rows.',
    );
  return [
    ...remark(
      "Guessed from the table alone. The server has seen what looks like the relay's query. If it is, run init again with:",
    ),
    // Not wrapped, so that it can be copied.
    ...relayQueries.map((query) => `##   ${relayQueryOption(query)}`),
  ];
}

function proposalLines({
  library,
  proposals: { replay, discard, retention, whyNoReplay },
}: DiscoveredSource): string[] {
  const propose = (text: string | undefined, why: string, otherwise: string): string[] =>
    text ? [...remark(why), ...commentedOut(text)] : remark(otherwise);
  return [
    ...commentedOut('writable: true'),
    ...(library
      ? remark('The preset brings its own replay and discard, where the library allows them.')
      : [
          ...propose(
            replay,
            'A replay hands a row back to the relay:',
            whyNoReplay ?? 'No replay can be proposed, because the table could not be read.',
          ),
          ...propose(
            discard,
            'A discard gives a row up:',
            'A discard needs no setting here: it archives the row and deletes it.',
          ),
        ]),
    ...(retention
      ? [
          ...remark('Archives and deletes old sent rows, once a person has approved the policy:'),
          ...commentedOut(retention),
        ]
      : []),
    ...remark(
      'A second person approves each change, except replays of up to 100 rows an hour. If you work alone, set approvers to 0.',
    ),
    ...commentedOut(configText({ approval: { approvers: 1, waiveUpTo: 100 } })),
  ];
}

/** A config file for what was discovered: read-only as it stands, with the repairs commented out. */
export function printConfig({ url: givenUrl, sources, leftOut }: Discovery): string {
  const { url, variables } = hidePasswords(givenUrl);
  const sourceLines = sources.flatMap((source) => [
    ...originLines(source),
    ...(source.members
      ? remark(
          `One group for the ${countOf(source.members.length, 'schema')} that have this table: ${memberNames(source.members)}. A new schema that matches is found by itself.`,
        )
      : []),
    ...(wasPresetRun(source.settings) === false
      ? remark('Its preset is not run: it was written from the source, and has not met the library itself.')
      : []),
    `${configText({ [source.name]: null }).replace(/ null$/, '')}`,
    ...indented([
      stringify({ url }, { lineWidth: 0, blockQuote: false, doubleQuotedAsJSON: true }).trimEnd(),
      ...mappingLines(source),
      ...noteLines(source),
      ...shownLines(source),
      '',
      ...proposalLines(source),
    ]),
    '',
  ]);
  return [
    ...remark('Save this as outbox-console.yaml, and check it with: outbox-console doctor'),
    ...remark(
      'It only reads. To allow repairs, uncomment the settings at the end of a source; the console then shows any GRANT that they need.',
    ),
    ...variables.flatMap((variable) =>
      remark(
        `Set the environment variable ${variable} to the password, written as it is in a URL (an @ as %40).`,
      ),
    ),
    ...leftOut.flatMap(remark),
    'sources:',
    ...indented(sourceLines),
  ].join('\n');
}
