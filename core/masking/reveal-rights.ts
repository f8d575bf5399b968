import type { SourceSettings } from '@/contract/config/source';
import { ConsoleError } from '@/contract/errors';
import { includesRole } from '@/contract/roles';
import { type Context, requireUser } from '@/core/context';

/** `doing` begins the refusal: "Revealing". */
export function requireRightToReveal(context: Context, { masking }: SourceSettings, doing: string): void {
  const { role } = requireUser(context);
  if (masking.reveal === 'nobody')
    throw new ConsoleError('forbidden', 'This source lets nobody reveal masked values.');
  if (!includesRole(role, masking.reveal))
    throw new ConsoleError(
      'forbidden',
      `${doing} takes the ${masking.reveal} role on this source; yours is ${role}.`,
    );
}
