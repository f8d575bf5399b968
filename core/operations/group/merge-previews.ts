import { quality } from '@/contract/figure';
import type { Preview, PreviewWarning } from '@/contract/operation';
import { countOf } from '@/contract/wording';
import { mergeBreakdowns, sumTallies } from '@/core/operations/dry-run/breakdown';
import type { StoredOperation } from '@/core/operations/stored-operation';
import { memberOf, nameMembers } from './parts';

export type PreviewedPart = StoredOperation & { preview: Preview };

const sumOf = (numbers: number[]): number => numbers.reduce((sum, number) => sum + number, 0);

/** Members' warnings that differ only in their numbers and names become one, in the words of the first. */
function mergeWarnings(parent: StoredOperation, parts: PreviewedPart[]): PreviewWarning[] {
  const alike = new Map<string, { part: PreviewedPart; warning: PreviewWarning }[]>();
  for (const part of parts)
    for (const warning of part.preview.warnings) {
      const schema = memberOf(parent, part).split('.').at(-1) ?? '';
      const wording =
        warning.count === undefined ? warning.message.replaceAll(schema, '').replace(/\d/g, '') : '';
      const key = `${warning.code} ${wording}`;
      const found = alike.get(key) ?? [];
      alike.set(key, found);
      found.push({ part, warning });
    }
  return [...alike.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const { part, warning } = first;
    const isGeneral = others.length > 0 && others.every((other) => other.warning.message === warning.message);
    const holdsFor = new Set([part, ...others.map((other) => other.part)]);
    if (
      isGeneral &&
      warning.count === undefined &&
      parts.every((one) => one.selected === 0 || holdsFor.has(one))
    )
      return warning;
    const count =
      warning.count === undefined
        ? undefined
        : sumOf([first, ...others].map((one) => one.warning.count ?? 0));
    const inAll = count === undefined ? '' : `, ${countOf(count, 'row')} in all`;
    const likewise =
      others.length > 0
        ? ` (and likewise in ${nameMembers(
            parent,
            others.map((other) => other.part),
          )}${inAll})`
        : '';
    return { ...warning, count, message: `In ${memberOf(parent, part)}${likewise}: ${warning.message}` };
  });
}

/** It has no samples: those stay with the parts, where an erasure can tell whose they are. */
export function mergePreviews(
  parent: StoredOperation,
  parts: PreviewedPart[],
): Omit<Preview, 'at' | 'suggestedPace' | 'expectedSeconds'> {
  const all = parts.map(({ preview }) => preview);
  const example = (parts.find(({ selected }) => selected > 0) ?? parts[0])?.preview;
  const sumIfAny = (numbers: (number | null | undefined)[]): number | undefined =>
    numbers.some((number) => typeof number === 'number')
      ? sumOf(numbers.map((number) => number ?? 0))
      : undefined;
  const finds = all.flatMap(({ erasure }) => erasure ?? []);
  return {
    ...mergeBreakdowns(all),
    quality: quality.options.findLast((one) => all.some((preview) => preview.quality === one)) ?? 'exact',
    cutoff:
      all
        .flatMap(({ cutoff }) => cutoff ?? [])
        .sort()
        .at(-1) ?? null,
    fromArchive: sumIfAny(all.map(({ fromArchive }) => fromArchive)),
    samples: [],
    erasure: finds[0] && {
      rows: sumOf(finds.map(({ rows }) => rows)),
      byState: sumTallies(finds.map(({ byState }) => byState)),
      copies: sumOf(finds.map(({ copies }) => copies)),
      chunks: sumOf(finds.map(({ chunks }) => chunks)),
    },
    change: example?.change,
    sql: example?.sql ?? [],
    advice: example?.advice ?? [],
    warnings: mergeWarnings(parent, parts),
    expectedWalBytes: sumIfAny(all.map(({ expectedWalBytes }) => expectedWalBytes)) ?? null,
    expectedArchiveBytes: sumIfAny(all.map(({ expectedArchiveBytes }) => expectedArchiveBytes)) ?? null,
  };
}
