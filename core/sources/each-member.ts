import { second } from '@/contract/duration';
import { ConsoleError, isConsoleError } from '@/contract/errors';
import { memberNames, type Unfinished } from '@/contract/member-names';
import { within } from '@/core/within';
import type { Group, Source } from './source';

export interface MemberFailure {
  source: Source;
  error: ConsoleError;
}

export interface MemberAnswers<Value> {
  /** In the order in which the members were given. */
  answers: { source: Source; value: Value }[];
  failures: MemberFailure[];
  /** Those that were not asked. */
  skipped: Source[];
}

interface Limits {
  /** No further member is asked once this is false. */
  goesOn?: () => boolean;
  /** The most that the work on one member takes while its server answers. */
  longestMs?: number;
}

/** Few enough that one request leaves connections for others. */
const atOnceOnAServer = 2;
const graceMs = second;

export const memberOf = ({ member, name }: Source): string => member ?? name;

export function until(milliseconds: number): () => boolean {
  const deadline = performance.now() + milliseconds;
  return () => performance.now() < deadline;
}

/** Any other error is the caller's or our own, and would be the same for every member. */
const isMembersFault = (error: unknown): error is ConsoleError =>
  isConsoleError(error) &&
  ['source-failed', 'source-timeout', 'too-many-requests', 'not-supported'].includes(error.code);

/** Asks a few members of each server at a time. One that fails, or a server that hangs, stops no other. */
export async function eachMember<Value>(
  members: Source[],
  work: (member: Source) => Promise<Value>,
  { goesOn = () => true, longestMs }: Limits = {},
): Promise<MemberAnswers<Value>> {
  const values = new Map<Source, Value>();
  const errors = new Map<Source, ConsoleError>();
  const queues = new Map<Source['server'], Source[]>();
  for (const source of members) queues.set(source.server, [...(queues.get(source.server) ?? []), source]);

  async function goThrough(queue: Source[]): Promise<void> {
    while (queue.length > 0 && goesOn()) {
      const source = queue.shift() as Source;
      try {
        const working = work(source).then((value) => ({ value }));
        const answer = await (longestMs === undefined ? working : within(longestMs + graceMs, working));
        if (answer) values.set(source, answer.value);
        else
          for (const silent of [source, ...queue.splice(0)])
            errors.set(silent, new ConsoleError('source-timeout', 'The server did not answer in time.'));
      } catch (error) {
        if (isMembersFault(error)) errors.set(source, error);
        else {
          for (const other of queues.values()) other.length = 0;
          throw error;
        }
      }
    }
  }

  await Promise.all(
    [...queues.values()].flatMap((queue) => Array.from({ length: atOnceOnAServer }, () => goThrough(queue))),
  );
  return {
    answers: members.flatMap((source) =>
      values.has(source) ? [{ source, value: values.get(source) as Value }] : [],
    ),
    failures: members.flatMap((source) => {
      const error = errors.get(source);
      return error ? [{ source, error }] : [];
    }),
    skipped: members.filter((source) => !values.has(source) && !errors.has(source)),
  };
}

export function errorOfMembers(failures: MemberFailure[], consequence = ''): ConsoleError {
  const { error } = failures[0] as MemberFailure;
  const names = memberNames(failures.map(({ source }) => memberOf(source)));
  return new ConsoleError(error.code, `${names} could not be read${consequence}. ${error.message}`);
}

/** What an answer about the group leaves out. Members that failed alike are named together. */
export function unfinishedOf(group: Group, failures: MemberFailure[], outOfTime: Source[]): Unfinished[] {
  const alike = new Map<string, Unfinished>();
  for (const { source, error } of failures) {
    const kind = error.message.replaceAll(memberOf(source).split('.').at(-1) ?? '', '');
    const entry = alike.get(kind) ?? { members: [], reason: error.message };
    entry.members.push(memberOf(source));
    alike.set(kind, entry);
  }
  return [
    ...alike.values(),
    ...(outOfTime.length > 0 ? [{ members: outOfTime.map(memberOf), reason: 'Time ran out.' }] : []),
    ...group.problems.map((reason) => ({ members: [], reason })),
  ];
}
