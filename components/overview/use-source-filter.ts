import { parseAsNativeArrayOf, parseAsString, useQueryStates } from 'nuqs';
import { hasWords } from '@/components/ui/has-words';
import type { Health } from '@/contract/health';

export interface SourceFilter {
  name: string;
  /** Each as `team=checkout`. */
  labels: string[];
  isSet: boolean;
  matches(health: Health): boolean;
  set(change: { name?: string; label?: string[] } | null): void;
}

const parameters = {
  name: parseAsString.withDefault(''),
  label: parseAsNativeArrayOf(parseAsString),
};

export const labelsOf = ({ labels }: Health): string[] =>
  Object.entries(labels).map((pair) => pair.join('='));

/** It is kept in the URL, so that a team can bookmark its own sources. */
export function useSourceFilter(): SourceFilter {
  const [{ name, label: labels }, set] = useQueryStates(parameters);
  return {
    name,
    labels,
    isSet: name.trim() !== '' || labels.length > 0,
    matches: (health) =>
      hasWords(health.name, name) && labels.every((label) => labelsOf(health).includes(label)),
    set: (change) => void set(change),
  };
}
