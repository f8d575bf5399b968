import { mappedFields, plainColumnName } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';
import { limits } from '@/contract/limits';
import { maskMark } from '@/contract/masking';
import { formatCount } from '@/contract/quantities';
import { countOf } from '@/contract/wording';
import { maskerFor } from '@/core/masking/masker';
import { type WantedText, wantedText } from './wanted-text';

export const idFields = ['messageId', 'correlationId', 'aggregate'] as const;
const contentFields = [...idFields, 'payload', 'headers', 'error'] as const;
export type SearchedField = (typeof contentFields)[number];

export const fieldLabels: Record<SearchedField, string> = {
  messageId: 'message id',
  correlationId: 'correlation id',
  aggregate: 'aggregate',
  payload: 'payload',
  headers: 'headers',
  error: 'error',
};

/** What a source lets be searched for a text. It depends on the settings and the text, and never on a row. */
export interface SearchPlan {
  wanted: WantedText;
  /** The text would itself be masked, so only a row's key can be compared with it. */
  isSecret: boolean;
  fields: SearchedField[];
  /** The mapped field that a column is, `column` for one that is not mapped, and undefined for one that is not searched. */
  roleOf(column: string): SearchedField | 'column' | undefined;
  notSearched: string[];
}

export function searchPlanOf(settings: SourceSettings, pasted: string): SearchPlan {
  const masker = maskerFor(settings);
  const mapped = mappedFields(settings);
  const known = contentFields.filter((field) => mapped.some(([name]) => name === field));
  const isSecret = pasted.includes(maskMark) || masker.text(pasted) !== pasted;
  const fields = isSecret ? [] : known.filter((field) => !masker.hides(field));
  const hidden = known.filter((field) => !fields.includes(field));
  return {
    wanted: wantedText(pasted),
    isSecret,
    fields,
    roleOf(column) {
      if (isSecret || masker.column(column, '') === maskMark) return undefined;
      const roles = mapped.filter(([, expression]) => plainColumnName(expression) === column);
      return roles.length === 0 ? 'column' : fields.find((field) => roles.some(([name]) => name === field));
    },
    notSearched: isSecret
      ? [
          'Text like this is masked, and a match would give it away. Only the rows’ own ids were compared with it.',
        ]
      : hidden.map((field) => `Masking hides the ${fieldLabels[field]}, so it cannot be searched.`),
  };
}

export function cutValuesNote(rows: number): string[] {
  const searched = formatCount(limits.payloadShown);
  return rows === 0
    ? []
    : [
        `In ${countOf(rows, 'message')}, only the first ${searched} characters of a long value were searched.`,
      ];
}
