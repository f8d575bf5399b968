import type { ReactNode } from 'react';
import { CauseTemplate } from '@/components/ui/cause-template';
import { Prose } from '@/components/ui/prose';
import { wildcard } from '@/contract/masking';

/** It can end with a cause, which is drawn as in the list of causes. */
export function StatusReason({ text }: { text: string }): ReactNode {
  return text.includes(wildcard) ? <CauseTemplate template={text} /> : <Prose>{text}</Prose>;
}
