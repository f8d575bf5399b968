import { Option } from 'commander';

export function tableOption(): Option {
  return new Option(
    '--table <name>',
    'take this table, whatever its name, and no other; may be repeated',
  ).argParser((name, earlier: string[] = []) => [...earlier, name]);
}
