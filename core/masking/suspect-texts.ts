import { fitsTrie, nameFinder } from './name-trie';

const secretShapes = String.raw`@|\\u|:\\*/\\*/[^\s/]*:\d*[^\d\s/]|bearer|basic|eyJ`;

export function keyPattern(names: string[]): string {
  // Under the C locale a database knows the case of ASCII letters only.
  const eitherCase = (letter: string): string =>
    letter < '\x80' ? letter : `(?:${letter}|${letter.toUpperCase()})`;
  return `(?:${names.map((name) => [...name].map(eitherCase).join('[^a-z0-9]*')).join('|')})`;
}

/** Matches every text that holds a secret, and few others. */
export function suspectPattern(names: string[]): string {
  return names.length === 0 ? secretShapes : `${secretShapes}|${keyPattern(names)}`;
}

type SuspectTest = (text: string) => boolean;

function createSuspectTest(names: string[]): SuspectTest {
  const hasName = nameFinder(names.filter(fitsTrie));
  const rest = new RegExp(suspectPattern(names.filter((name) => !fitsTrie(name))), 'i');
  return (text) => rest.test(text) || hasName(text);
}

/** A trie is large, and the sources of a fleet mostly mask the same names. */
const testsByNames = new Map<string, SuspectTest>();

/** Answers as `suspectPattern` does, since a search relies on the source and the console agreeing. */
export function suspectTest(names: string[]): SuspectTest {
  const key = names.join(' ');
  const test = testsByNames.get(key) ?? createSuspectTest(names);
  testsByNames.set(key, test);
  return test;
}
