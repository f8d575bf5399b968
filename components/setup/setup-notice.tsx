'use client';

import type { ReactNode } from 'react';
import { LinkButton } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { countOf } from '@/contract/wording';
import { useSetup } from './use-setup';

/** Leads the admin of a console that was started with a URL to the next step. */
export function SetupNotice(): ReactNode {
  const setup = useSetup().data?.setup;
  if (!setup) return null;
  const { length } = setup.sources.flatMap(({ openQuestions }) => openQuestions);
  const action = (
    <LinkButton href="/setup" size="sm">
      Review the setup
    </LinkButton>
  );
  return (
    <Notice tone="info" title="Attached read-only, with no config" action={action}>
      {length > 0
        ? `The mapping was guessed, and has ${countOf(length, 'open question')}.`
        : 'Check the mapping, and save it as a config to allow repairs.'}
    </Notice>
  );
}
