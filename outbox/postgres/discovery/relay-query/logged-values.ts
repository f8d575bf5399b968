import { valueOf } from '@/outbox/postgres/discovery/conditions';

/** A parameter's name or number, unless it goes by its place in the list, and its value if that is a plain one. */
type Entry = [name: string | undefined, value: string | undefined];

interface LoggedList {
  /** What introduces the list. The statement ends before it. */
  start: RegExp;
  read(list: string): Entry[];
}

const unquoted = (text: string): string => text.replace(/^(["'])(.*)\1$/s, '$2');

const entriesOf =
  (pattern: RegExp, read = unquoted) =>
  (list: string): Entry[] =>
    [...list.matchAll(pattern)].map(({ groups: { name, value = '' } = {} }) => [name, read(value)]);

/** A list, tuple or map as a program prints it. */
function itemsOf(list: string): Entry[] {
  const inside = /^\s*[[({](.*)[\])}]/.exec(list)?.[1] ?? '';
  const items = inside.matchAll(
    /(?:['"](\w+)['"]:\s*)?("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w.~]*[[(][^\])]*[\])]+|<.*?>+|[^\s,]+)/g,
  );
  return [...items].map(([, name, item = '']) => [
    name,
    /^(["'[:\d-]|true$|false$)/i.test(item) ? unquoted(item.replace(/^:/, '')) : undefined,
  ]);
}

const loggedLists: Record<string, LoggedList> = {
  postgres: {
    start: /^.*\bDETAIL:\s+parameters:/im,
    read: entriesOf(/\$\d+ = (?<value>'(?:[^']|'')*'|NULL)/g, valueOf),
  },
  rails: {
    start: /\s\[(?=\[(?:"|nil))/,
    read: entriesOf(/\[(?:"[^"]*"|nil), (?<value>"[^"]*"|[^\]]*)\]/g),
  },
  hibernate: {
    start: /^.*(?=binding parameter [[(])/m,
    // It prints the name of an enum's constant even where it sends the number.
    read: entriesOf(/binding parameter [[(](?<name>\d+)\b(?!.*INT.*- \[[A-Z]).*- \[(?<value>.*)\]/g),
  },
  myBatis: { start: /^.*==> Parameters:/m, read: entriesOf(/ (?<value>null|.*?)(?:\(\w+\))?(?:,|$)/gmy) },
  sqlAlchemy: { start: /^.*\[(?:generated in|cached since|no key|raw sql)[^\]]*\]/m, read: itemsOf },
  typeOrmAndPrisma: { start: /-- PARAMETERS:|^.*\bParams:(?= \[)/m, read: itemsOf },
  ecto: { start: /\s(?=\[.*\]\s*$)(?<=QUERY OK[^]*|" AS [a-z]+0 .*[^,]\s)/m, read: itemsOf },
};

/** Entity Framework lists them before the statement, with `?` for those that it hides. */
function leadingEntriesOf(text: string): Entry[] {
  const list = /\[Parameters=\[(.*)\], CommandType/.exec(text)?.[1] ?? '';
  return entriesOf(/@?(?<name>\w+)=(?<value>'(?!\?')[^']*')/g)(list);
}

/** Parts a statement from the values of its parameters, which a log prints beside it. */
export function splitLoggedValues(pasted: string): { text: string; values: Map<string, string> } {
  const list = Object.values(loggedLists).find(({ start }) => start.test(pasted));
  const start = list?.start.exec(pasted);
  const entries =
    list && start ? list.read(pasted.slice(start.index + start[0].length)) : leadingEntriesOf(pasted);
  const known = entries.flatMap(([name, value], index): [string, string][] =>
    value === undefined ? [] : [[name ?? String(index + 1), value]],
  );
  // The log may go on with the values of later statements.
  return { text: pasted.slice(0, start?.index), values: new Map(known.reverse()) };
}
