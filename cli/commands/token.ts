import { type Command, InvalidArgumentError, Option } from 'commander';
import { withStore } from '@/cli/with-store';
import { parseDuration } from '@/contract/duration';
import { type Role, roles } from '@/contract/roles';
import { issueToken } from '@/core/access/tokens';
import { loadUser } from '@/core/access/users';

interface TokenOptions {
  name: string;
  role?: Role;
  expiresIn: string;
}

function checkDuration(text: string): string {
  if (parseDuration(text) === undefined)
    throw new InvalidArgumentError('Expected a duration such as 12h or 90d.');
  return text;
}

export function addTokenCommands(program: Command): void {
  program
    .command('token')
    .description('manage API tokens')
    .command('create <email>')
    .description('print a token for that user, alone on standard output')
    .option('--name <name>', 'what it is for', 'command line')
    .addOption(new Option('--role <role>', "narrow it to less than its owner's role").choices(roles))
    .option('--expires-in <duration>', 'how long it works', checkDuration, '90d')
    .action((email: string, options: TokenOptions, command: Command) =>
      withStore(command, async (context) => {
        const owner = await loadUser(context, { email });
        const { secret } = await issueToken(context, owner, { ...options, role: options.role ?? owner.role });
        console.log(secret);
      }),
    );
}
