import type { SourceSettings } from '@/contract/config/source';
import { kindTraits, type OperationKind } from '@/contract/kinds';

export function whyNotAllowed({ allow }: SourceSettings, kind: OperationKind): string | undefined {
  return kindTraits[kind].needsAllow && !allow.includes(kind)
    ? `The source's \`allow\` does not list \`${kind}\`.`
    : undefined;
}
