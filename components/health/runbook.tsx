import { clsx } from 'clsx';
import { Marked } from 'marked';
import type { ReactNode } from 'react';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';

const markdown = new Marked({
  renderer: {
    // The page has the title already. The ids are those that GitHub gives, so the same links work in both.
    heading: ({ depth, text }) =>
      depth === 1 ? '' : `<h${depth} id="${text.toLowerCase().replaceAll(' ', '-')}">${text}</h${depth}>`,
    // The console serves no other page of the manual, so a link to one names its file.
    link({ href, tokens }) {
      const page = /^[\w-]+\.md/.exec(href)?.[0];
      return page ? `${this.parser.parseInline(tokens)} (<code>docs/${page}</code>)` : false;
    },
  },
});

const typography = clsx(
  'flex max-w-3xl flex-col gap-2.5 text-base wrap-anywhere [&_a]:link [&_li]:mt-1 [&_strong]:font-semibold',
  '[&_code]:rounded [&_code]:bg-sunken [&_code]:px-1 [&_code]:font-mono [&_code]:text-xs',
  '[&_h2]:mt-5 [&_h2]:scroll-mt-4 [&_h2]:border-t [&_h2]:pt-5 [&_h2]:text-lg [&_h2]:font-semibold',
  '[&_:target]:text-accent [&_h3]:mt-3 [&_h3]:scroll-mt-4 [&_h3]:font-mono [&_h3]:font-semibold',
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
