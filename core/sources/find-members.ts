import { schemaMatcher } from '@/contract/config/members';
import type { SourceSettings } from '@/contract/config/source';
import { isConsoleError } from '@/contract/errors';
import { limits } from '@/contract/limits';
import { formatCount } from '@/contract/quantities';
import type { Servers } from '@/outbox/server';

/** Where a member is. It has a shard, a schema or both. */
export interface MemberPlace {
  /** Its name within its group. */
  member: string;
  url: string;
  schema?: string;
}

export interface FoundMembers {
  places: MemberPlace[];
  /** What is wrong with the group's settings. */
  mistakes: string[];
  /** Databases whose schemas could not be listed. Their members are those that were known. */
  failures: string[];
}

async function findInDatabase(
  servers: Servers,
  settings: SourceSettings,
  pattern: string,
  shard: string | undefined,
  known: string[],
): Promise<FoundMembers> {
  const { url } = settings;
  const prefix = shard === undefined ? '' : `${shard}.`;
  const where = shard === undefined ? '' : ` of the shard ${shard}`;
  const matches = schemaMatcher(pattern);
  const placesOf = (schemas: string[]): MemberPlace[] =>
    schemas.filter(matches).map((schema) => ({ member: prefix + schema, url, schema }));
  const knownHere = new Set(
    known.filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length)),
  );
  try {
    const schemas = await servers.at(url).listSchemas(settings);
    // A member whose table has been dropped stays, and shows that it cannot be read.
    const places = placesOf(
      schemas.filter(({ name, hasTable }) => hasTable || knownHere.has(name)).map(({ name }) => name),
    );
    const nothing = schemas.some(({ name }) => matches(name))
      ? `No schema${where} that matches ${pattern} has the group's table. Check \`table\`.`
      : `No schema${where} matches ${pattern}. Check \`members.schemas\`, where * stands for any text.`;
    const hasAny = schemas.some(({ name, hasTable }) => hasTable && matches(name));
    return { places, mistakes: hasAny ? [] : [nothing], failures: [] };
  } catch (error) {
    if (!isConsoleError(error)) throw error;
    const failure = `The schemas${where} could not be listed, so new members may be missing. ${error.message}`;
    return { places: placesOf([...knownHere]), mistakes: [], failures: [failure] };
  }
}

/** `known` names the members that the group had when it was last looked at. */
export async function findMembers(
  servers: Servers,
  settings: SourceSettings,
  known: string[],
): Promise<FoundMembers> {
  const { schemas: pattern, urls } = settings.members ?? {};
  const shards: [string | undefined, string][] = urls ? Object.entries(urls) : [[undefined, settings.url]];
  const found = await Promise.all(
    shards.map(async ([shard, url]) =>
      pattern === undefined
        ? { places: [{ member: shard ?? '', url }], mistakes: [], failures: [] }
        : findInDatabase(servers, { ...settings, url }, pattern, shard, known),
    ),
  );
  const places = found
    .flatMap((one): MemberPlace[] => one.places)
    .sort((a, b) => a.member.localeCompare(b.member, 'en', { numeric: true }));
  const failures = found.flatMap((one) => one.failures);
  if (places.length <= limits.groupMembers) {
    // A new shard may have no tenant yet, which is no mistake while another has some.
    const mistakes = found.every((one) => one.mistakes.length > 0)
      ? found.flatMap((one) => one.mistakes)
      : [];
    return { places, mistakes, failures };
  }
  const tooMany = `\`members\` matches ${formatCount(places.length)} tables, and a group can have ${formatCount(limits.groupMembers)}. No new member is taken until you narrow it, or split the group.`;
  const wereKnown = new Set(known);
  return { places: places.filter(({ member }) => wereKnown.has(member)), mistakes: [tooMany], failures };
}
