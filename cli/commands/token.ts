import { type Command, InvalidArgumentError, Option } from 'commander';
import { withStore } from '@/cli/with-store';
import { tokenLifetime } from '@/contract/api/access';
import { ConsoleError } from '@/contract/errors';
import { highestRole, type Role, roles } from '@/contract/roles';
import { issueToken } from '@/core/access/tokens';
import { loadUser } from '@/core/access/users';
import { actorFor } from '@/core/actors';

interface TokenOptions {
  name: string;
  role?: Role;
  sources?: string[];
  expiresIn: string;
  json?: boolean;
}

function checkLifetime(text: string): string {
  if (!tokenLifetime.safeParse(text).success)
    throw new InvalidArgumentError('Expected a duration such as 12h or 90d, of at most 366d.');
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
    .option('--sources <names...>', 'narrow it to these sources')
    .option('--expires-in <duration>', 'how long it works', checkLifetime, '90d')
    .option('--json', 'print the token with its id and expiry, as JSON')
    .action((email: string, { name, role, sources, expiresIn, json }: TokenOptions, command: Command) =>
      withStore(command, async (context) => {
        const owner = await actorFor(context, (await loadUser(context, { email })).id);
        if (!owner) throw new ConsoleError('conflict', `${email} is disabled.`);
        const wanted = { name, role: role ?? highestRole(owner), sources: sources ?? null, expiresIn };
        const issued = await issueToken(context, owner, wanted);
        console.log(json ? JSON.stringify(issued) : issued.secret);
      }),
    );
}
