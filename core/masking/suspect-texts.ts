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

/** Answers as `suspectPattern` does, but quicker. A search relies on the source and the console agreeing. */
export function suspectTest(names: string[]): (text: string) => boolean {
  const hasName = nameFinder(names.filter(fitsTrie));
  const rest = new RegExp(suspectPattern(names.filter((name) => !fitsTrie(name))), 'i');
  return (text) => rest.test(text) || hasName(text);
}
