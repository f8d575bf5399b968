'use client';

import { useQueryClient } from '@tanstack/react-query';
import { Search } from 'lucide-react';
import { parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { FindResults } from './find-results';
import { findEndpoints } from './use-find';

export function FindScreen(): ReactNode {
  const [text, setText] = useQueryState('text', parseAsString.withOptions({ history: 'push' }));
  const queries = useQueryClient();
  function search(typed: string): void {
    if (typed !== text) void setText(typed || null);
    else for (const name of findEndpoints) void queries.invalidateQueries({ queryKey: [name] });
  }
  return (
    <Page
      title="Find a message"
      description="An id, an order number, a correlation id, or any value in a payload or its headers."
    >
      <Form className="flex gap-2" onSubmit={(valueOf) => search(valueOf('text').trim())}>
        <Input
          key={text}
          name="text"
          type="search"
          aria-label="Text to find"
          defaultValue={text ?? ''}
          autoCapitalize="off"
          spellCheck={false}
          className="min-w-0 grow font-mono"
        />
        <Button type="submit" icon={Search}>
          Find
        </Button>
      </Form>
      {text && <FindResults key={text} text={text} />}
    </Page>
  );
}
