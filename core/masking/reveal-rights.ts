import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { includesRole, type NamedSource, roleOn } from '@/contract/roles';
import { type Context, requireUser } from '@/core/context';

/** `doing` begins the refusal: "Revealing". */
export function requireRightToReveal(
  context: Context,
  source: NamedSource & { settings: SourceSettings },
  doing: string,
): void {
  const { masking } = source.settings;
  const role = roleOn(requireUser(context), source);
  if (masking.reveal === 'nobody')
    throw new ConsoleError('forbidden', 'This source lets nobody reveal masked values.');
  if (!role || !includesRole(role, masking.reveal))
    throw new ConsoleError(
      'forbidden',
      `${doing} takes the ${masking.reveal} role on this source; yours is ${role ?? 'none'}.`,
    );
}
