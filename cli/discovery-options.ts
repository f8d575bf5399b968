import { createInterface } from 'node:readline/promises';
import { type Command, InvalidArgumentError } from 'commander';
import { ConsoleError } from '@/contract/errors';
import { discoverSources, type Discovery } from '@/core/attach/discover-sources';
import { MissingValues } from '@/outbox/discovery';

export interface DiscoveryOptions {
  table?: string[];
  relayQuery?: string;
  param?: Record<string, string>;
}

function addValue(assignment: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(assignment) ?? [];
  if (name === undefined || value === undefined)
    throw new InvalidArgumentError('Write it as NAME=VALUE, such as 1=pending.');
  return { ...earlier, [name]: value };
}

function onlyOnce(query: string, earlier: string | undefined): string {
  if (earlier !== undefined)
    throw new InvalidArgumentError(
      'Give one query. For several tables, run the command once for each, with --table.',
    );
  return query;
}

export function addDiscoveryOptions(command: Command): Command {
  return command
    .option(
      '--table <name>',
      'take this table, whatever its name, and no other; may be repeated',
      (name, earlier: string[] = []) => [...earlier, name],
    )
    .option(
      '--relay-query <sql>',
      'the statement with which the relay picks its rows; it is parsed, never run',
      onlyOnce,
    )
    .option(
      '--param <name=value>',
      "the value of one of that statement's parameters, by name or number; may be repeated",
      addValue,
    );
}

/** The questions go to standard error, because standard output is usually redirected to the config file. */
async function askForValues({ parameters }: MissingValues): Promise<Record<string, string>> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    const values: [string, string][] = [];
    console.error(
      "Which rows the relay picks depends on its query's parameters. Give the values that it uses.",
    );
    for (const { name, usedIn } of parameters) {
      let value = '';
      while (value === '') value = (await terminal.question(`Parameter ${name}, in ${usedIn}: `)).trim();
      values.push([name, value]);
    }
    return Object.fromEntries(values);
  } finally {
    terminal.close();
  }
}

/** On a terminal it asks for the values that the relay's query needs. Elsewhere it fails, and names them. */
export async function discover(url: string, options: DiscoveryOptions): Promise<Discovery> {
  const { table: tables, relayQuery: text, param: values = {} } = options;
  if (text === undefined && options.param)
    throw new ConsoleError('invalid-input', '--param needs --relay-query.');
  try {
    return await discoverSources(url, {
      tables,
      relayQuery: text === undefined ? undefined : { text, values },
    });
  } catch (error) {
    if (!(error instanceof MissingValues) || !process.stdin.isTTY) throw error;
    return discover(url, { ...options, param: { ...values, ...(await askForValues(error)) } });
  }
}
