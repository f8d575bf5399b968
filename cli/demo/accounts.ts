import { ConsoleError } from '@/contract/errors';
import type { Role } from '@/contract/roles';
import { newSecret } from '@/core/access/secrets';
import { storePassword } from '@/core/access/set-password';
import { findUsers, insertUser } from '@/core/access/users';
import { recordAudit } from '@/core/audit/record-audit';
import { type Context, inTransaction } from '@/core/context';
import { settingHashes } from '@/db/schema/audit';
import type { DemoRuntime } from '@/server/runtime';

const demoRoles: Role[] = ['operator', 'approver', 'admin'];
const emailOf = (role: Role): string => `${role}@demo.example`;

/**
 * The passwords are new at each start and are never shown, so only the demo's one-click sign-in can use them.
 * Sessions outlast a restart.
 */
export function prepareAccounts(outer: Context): Promise<DemoRuntime['accounts']> {
  return inTransaction(outer, async (context) => {
    const users = await findUsers(context);
    const hasBeenServed = (await context.store.$count(settingHashes)) > 0;
    if (hasBeenServed && !users.some(({ email }) => email === emailOf('admin'))) {
      throw new ConsoleError(
        'conflict',
        "This data directory holds a real console's store, which the demo would open to anyone on this machine. Give the demo another --data-dir.",
      );
    }
    const accounts = demoRoles.map((role) => ({ role, email: emailOf(role), password: newSecret() }));
    for (const { role, email, password } of accounts) {
      const known = users.find((user) => user.email === email);
      const { id } = known ?? (await insertUser(context, email, role));
      await storePassword(context, id, password);
      if (!known) await recordAudit(context, { action: 'user.added', detail: { email, role } });
    }
    return accounts;
  });
}
