import { mappedFields, plainColumnName } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';

/** What is left to match of a masked path. With `floats`, it may begin at any depth. */
export interface PathRest {
  keys: string[];
  floats: boolean;
}

const isIndex = (key: string): boolean => /^\s*[+-]?\d+\s*$/.test(key);

/** The paths that go on below a key, or below an array's element where `key` is undefined. Case is ignored. */
export function descend(rests: PathRest[], key: string | undefined): PathRest[] {
  return rests.flatMap((rest) => {
    const [next = '', ...keys] = rest.keys;
    // A path need not mention the arrays on its way, and an index stands for every element.
    const inArray = key === undefined || isIndex(key);
    const matches = next === '*' || next === key?.toLowerCase() || (inArray && isIndex(next));
    return [
      ...(rest.floats || (inArray && !matches) ? [rest] : []),
      ...(matches ? [{ keys, floats: false }] : []),
    ];
  });
}

export function isMaskedHere(rests: PathRest[]): boolean {
  return rests.some(({ keys }) => keys.length === 0);
}

export function namesIn(expression: string): string[] {
  return expression.match(/[\p{L}\p{N}_$-]*[\p{L}\p{N}]/gu) ?? [];
}

/**
 * The masked paths of a column or a mapped field. A path holds for both, whichever it names. Where the field is an
 * expression, nothing says how deep in the column its value lies, so the path floats.
 */
export function pathsOf(settings: SourceSettings, name: string): PathRest[] {
  const wanted = name.toLowerCase();
  const fields = mappedFields(settings);
  return settings.masking.paths.flatMap((path): PathRest[] => {
    const [root = '', ...keys] = path
      .toLowerCase()
      .replace(/\[(\*|\d*)\]/g, '.0')
      .split('.');
    if (root === wanted) return [{ keys, floats: false }];
    return fields.flatMap(([field, expression]) => {
      const other = field.toLowerCase() === root ? wanted : field.toLowerCase() === wanted ? root : undefined;
      const plain = plainColumnName(expression)?.toLowerCase();
      if (other === undefined || !(plain ? [plain] : namesIn(expression.toLowerCase())).includes(other))
        return [];
      return [{ keys, floats: plain === undefined }];
    });
  });
}
