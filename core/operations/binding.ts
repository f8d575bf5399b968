import { mappingSettings } from '@/contract/config/mapping';
import { repairSettings } from '@/contract/config/repairs';
import type { SourceSettings } from '@/contract/config/source';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';
import type { StoredOperation } from './stored-operation';

const boundSettings = Object.keys({ ...mappingSettings, ...repairSettings }) as (keyof SourceSettings)[];

/** Without user, password and options, so that rotating a password voids nothing. */
export function addressHashOf({ secret }: Context, { url }: SourceSettings): string {
  return keyedHash(secret, 'address', url.replace(/^[^/]*\/\/([^/?]*@)?/, '').replace(/\?.*/s, ''));
}

export function mappingHashOf(context: Context, settings: SourceSettings): string {
  return keyedHash(
    context.secret,
    'mapping',
    addressHashOf(context, settings),
    boundSettings.map((name) => settings[name]),
  );
}

/** A policy means other rows under another mapping, so its approval is bound to both. */
export function policyHashOf(context: Context, settings: SourceSettings): string {
  return keyedHash(context.secret, 'policy', mappingHashOf(context, settings), settings.retention);
}

/** Why what was previewed or approved may no longer run. */
export function whyVoid(
  context: Context,
  operation: Pick<StoredOperation, 'source' | 'mappingHash' | 'policyHash' | 'expiresAt' | 'status'>,
): string | undefined {
  const settings = context.sources.get(operation.source)?.settings;
  if (!settings) return 'The source is no longer in the config.';
  if (!settings.writable) return 'The source is no longer writable.';
  if (operation.mappingHash !== mappingHashOf(context, settings))
    return "The source's mapping has changed since the dry run.";
  if (operation.policyHash !== null && operation.policyHash !== policyHashOf(context, settings))
    return 'The retention policy has changed.';
  if (operation.expiresAt === null || operation.expiresAt > context.now()) return undefined;
  return operation.status === 'awaitingApproval'
    ? 'It was not approved in time.'
    : 'The dry run was not submitted in time.';
}
