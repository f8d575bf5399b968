import { clsx } from 'clsx';
import { Marked } from 'marked';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';

const markdown = new Marked({
  renderer: {
    // The page has the title already, and a finding links to its section by its code.
    heading: ({ depth, text }) => (depth === 1 ? '' : `<h${depth} id="${text}">${text}</h${depth}>`),
  },
});

const typography = clsx(
  'flex max-w-3xl flex-col gap-2.5 text-base wrap-anywhere [&_a]:link [&_li]:mt-1 [&_strong]:font-semibold',
  '[&_code]:rounded [&_code]:bg-sunken [&_code]:px-1 [&_code]:font-mono [&_code]:text-xs',
  '[&_h2]:mt-5 [&_h2]:scroll-mt-4 [&_h2]:border-t [&_h2]:pt-5 [&_h2]:font-mono [&_h2]:font-semibold [&_h2:target]:text-accent',
  '[&_ol]:list-decimal [&_ol]:pl-5 [&_ul]:list-disc [&_ul]:pl-5',
);

/** `text` is the project's own docs/runbook.md, never a user's. */
export function Runbook({ text }: { text: string }): ReactNode {
  return (
    <Page title="Runbook">
      <Card>
        <div
          className={typography}
          dangerouslySetInnerHTML={{ __html: markdown.parse(text, { async: false }) }}
        />
      </Card>
    </Page>
  );
}
