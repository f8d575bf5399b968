import type { HoldFilter } from '@/contract/api/retention';
import { mappedFields, plainColumnName } from '@/contract/config/mapped-fields';
import type { SourceSettings } from '@/contract/config/source';
import type { HoldColumns } from '@/contract/place';
import { keyedHash } from '@/core/audit/chain';
import type { Context } from '@/core/context';

export function holdColumnsOf({ secret }: Context, settings: SourceSettings): HoldColumns {
  function meaningOf(wanted: keyof HoldColumns, ...besides: unknown[]): string {
    const texts = mappedFields(settings).flatMap(([field, text]) =>
      field === wanted ? [plainColumnName(text) ?? text] : [],
    );
    return keyedHash(secret, 'hold column', [...new Set(texts)].sort(), besides);
  }
  const { createdAt } = settings.columns;
  return {
    aggregate: meaningOf('aggregate'),
    type: meaningOf('type'),
    createdAt: meaningOf('createdAt', settings.timezone, typeof createdAt === 'object' && createdAt.epoch),
  };
}

/** Equal to no mapping's. */
export const unknownColumns: HoldColumns = { aggregate: '', type: '', createdAt: '' };

/** Drops each part that would be read from another column than when the hold was placed, so the hold keeps more. */
export function widenFilter(filter: HoldFilter, placed: HoldColumns, now: HoldColumns): HoldFilter {
  const keep = (column: keyof HoldColumns, value: string | null): string | null =>
    placed[column] === now[column] ? value : null;
  return {
    aggregate: keep('aggregate', filter.aggregate),
    type: keep('type', filter.type),
    from: keep('createdAt', filter.from),
    to: keep('createdAt', filter.to),
  };
}
