import { type Command, Option } from 'commander';
import { withStore } from '@/cli/with-store';
import type { User } from '@/contract/api/access';
import { type Role, roles } from '@/contract/roles';
import { addUser } from '@/core/access/add-user';
import { changeUser } from '@/core/access/change-user';
import { inviteUser } from '@/core/access/invite-user';
import { listUsers } from '@/core/access/list-users';
import { loadUser } from '@/core/access/users';

interface AddOptions {
  role: Role;
  sources?: string[];
  json?: boolean;
}

function describe({ email, role, status, sources }: User): string {
  return [role.padEnd(8), status.padEnd(8), email, ...(sources ? [`(${sources.join(', ')})`] : [])].join(
    '  ',
  );
}

export function addUserCommands(program: Command): void {
  const user = program.command('user').description('manage who can sign in');
  user
    .command('add <email>')
    .description('add a user, and print the one-time link that sets their password')
    .addOption(
      new Option('--role <role>', 'each includes the one before').choices(roles).makeOptionMandatory(),
    )
    .option('--sources <names...>', 'limit the role to these sources')
    .option('--json', 'print the user and the link as JSON')
    .action((email: string, { json, ...grant }: AddOptions, command: Command) =>
      withStore(command, async (context) => {
        const added = await addUser(context, { email, ...grant });
        console.log(json ? JSON.stringify(added) : added.link);
      }),
    );
  user
    .command('list')
    .description('list the users, with their roles')
    .option('--json', 'print them as JSON')
    .action(({ json }: { json?: boolean }, command: Command) =>
      withStore(command, async (context) => {
        const users = await listUsers(context, {});
        console.log(
          json ? JSON.stringify(users) : users.items.map(describe).join('\n') || 'There are no users.',
        );
      }),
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
  for (const [name, disabled, description] of [
    ['disable', true, "end a user's sessions, tokens and pending approvals, and keep them out"],
    ['enable', false, 'let a disabled user sign in again'],
  ] as const) {
    user
      .command(`${name} <email>`)
      .description(description)
      .action((email: string, _, command: Command) =>
        withStore(command, async (context) => {
          const { id } = await loadUser(context, { email });
          console.log(describe(await changeUser(context, { id, disabled })));
        }),
      );
  }
}
