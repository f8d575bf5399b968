import dynamic from 'next/dynamic';
import { type ReactNode, useState } from 'react';
import { Loading } from '@/components/ui/states';
import { whyNotJson } from '@/contract/content-change';
import type { CodeEditorProps } from './code-editor';

const LazyEditor = dynamic(() => import('./code-editor'), {
  ssr: false,
  loading: () => <Loading rows={3} />,
});

/** An editor with its label, and under it either its hint or where its text stops being JSON. */
export function EditorField({ hint, onChange, ...editor }: CodeEditorProps & { hint: ReactNode }): ReactNode {
  const [text, setText] = useState(editor.initial);
  const problem = editor.isJson && text.trim() ? whyNotJson(text) : undefined;
  function change(next: string): void {
    setText(next);
    onChange(next);
  }
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <p className="text-xs font-medium">{editor.label}</p>
      <LazyEditor {...editor} onChange={change} />
      <p role="status" className={problem ? 'text-xs text-bad' : 'text-xs text-muted'}>
        {problem ? `This ${problem}.` : hint}
      </p>
    </div>
  );
}
