import { Fragment, type ReactNode } from 'react';
import { wildcard } from '@/contract/masking';

/** A cause, with a mark where its rows' errors differ. */
export function CauseTemplate({ template }: { template: string }): ReactNode {
  return template.split(wildcard).map((part, index) => (
    <Fragment key={index}>
      {index > 0 && <span className="rounded bg-line px-1 text-muted">…</span>}
      {part}
    </Fragment>
  ));
}
