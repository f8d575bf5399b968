import { type Command, InvalidArgumentError, Option } from 'commander';
import { withStore } from '@/cli/with-store';
import type { User } from '@/contract/api/access';
import { describeSourceRoles, type Role, role as roleSchema, roles } from '@/contract/roles';
import { addUser } from '@/core/access/add-user';
import { changeUser } from '@/core/access/change-user';
import { inviteUser } from '@/core/access/invite-user';
import { listUsers } from '@/core/access/list-users';
import { loadUser } from '@/core/access/users';

interface AddOptions {
  role: Role;
  sources?: string[];
  sourceRoles?: User['sourceRoles'];
  json?: boolean;
}

interface ChangeOptions {
  role?: Role;
  sources?: string[];
  allSources?: boolean;
  sourceRoles?: User['sourceRoles'] | false;
}

function addSourceRole(text: string, earlier?: User['sourceRoles']): User['sourceRoles'] {
  const [, name, given] = /^(.+)=(\w+)$/.exec(text) ?? [];
  const role = roleSchema.safeParse(given).data;
  if (!name || !role)
    throw new InvalidArgumentError(
      `Expected a source, = and one of ${roles.join(', ')}, such as payments=approver.`,
    );
  return { ...earlier, [name]: role };
}

function describe(user: User): string {
  const { email, role, status, sources } = user;
  return [
    role.padEnd(8),
    status.padEnd(8),
    email,
    sources && `(${sources.join(', ')})`,
    describeSourceRoles(user),
  ]
    .filter(Boolean)
    .join('  ');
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
    .option('--source-roles <source=role...>', 'give further roles on some sources', addSourceRole)
    .option('--json', 'print the user and the link as JSON')
    .action((email: string, { json, ...grant }: AddOptions, command: Command) =>
      withStore(command, async (context) => {
        const added = await addUser(context, { email, ...grant });
        console.log(json ? JSON.stringify(added) : added.link);
      }),
    );
  user
    .command('change <email>')
    .description("change a user's roles; what is not given stays")
    .addOption(new Option('--role <role>', 'each includes the one before').choices(roles))
    .option('--sources <names...>', 'limit the role to these sources')
    .addOption(new Option('--all-sources', 'lift that limit').conflicts('sources'))
    .option('--source-roles <source=role...>', 'replace their further roles on some sources', addSourceRole)
    .option('--no-source-roles', 'remove their further roles')
    .action((email: string, { role, sources, allSources, sourceRoles }: ChangeOptions, command: Command) =>
      withStore(command, async (context) => {
        const { id } = await loadUser(context, { email });
        const changes = {
          role,
          sources: allSources ? null : sources,
          sourceRoles: sourceRoles === false ? {} : sourceRoles,
        };
        console.log(describe(await changeUser(context, { id, ...changes })));
      }),
    );
  user
    .command('link <email> <subject>')
    .description("let this subject of the sign-in provider take over the user's account at its next sign-in")
    .action((email: string, providerSubject: string, _, command: Command) =>
      withStore(command, async (context) => {
        const { id } = await loadUser(context, { email });
        console.log(describe(await changeUser(context, { id, providerSubject })));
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
