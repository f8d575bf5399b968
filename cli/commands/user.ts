import { type Command, Option } from 'commander';
import { withStore } from '@/cli/with-store';
import { type Role, roles } from '@/contract/roles';
import { addUser } from '@/core/access/add-user';
import { inviteUser } from '@/core/access/invite-user';
import { loadUser } from '@/core/access/users';

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('manage who can sign in');
  user
    .command('add <email>')
    .description('add a user, and print the one-time link that sets their password')
    .addOption(
      new Option('--role <role>', 'each includes the one before').choices(roles).makeOptionMandatory(),
    )
    .action((email: string, { role }: { role: Role }, command: Command) =>
      withStore(command, async (context) => console.log((await addUser(context, { email, role })).link)),
    );
  user
    .command('invite <email>')
    .description('print a new one-time link for a user who has lost their password')
    .action((email: string, _, command: Command) =>
      withStore(command, async (context) => {
        const { id } = await loadUser(context, { email });
        console.log((await inviteUser(context, { id })).link);
      }),
    );
}
