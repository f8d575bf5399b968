'use client';

import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { json } from '@codemirror/lang-json';
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { type Diagnostic, linter } from '@codemirror/lint';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { type ReactNode, useEffect, useEffectEvent, useRef } from 'react';
import { jsonErrorAt } from '@/contract/json-error';

export interface CodeEditorProps {
  label: string;
  /** The text that it opens with. */
  initial: string;
  example?: string;
  isJson: boolean;
  onChange: (text: string) => void;
}

const theme = EditorView.theme({
  '&': { maxHeight: '40dvh', backgroundColor: 'var(--color-canvas)' },
  '.cm-scroller': { fontFamily: 'var(--font-mono)', lineHeight: '1.6' },
  '.cm-content': { minHeight: '7rem', caretColor: 'var(--color-ink)' },
  '.cm-gutters': { backgroundColor: 'transparent', color: 'var(--color-muted)', border: 'none' },
  '.cm-placeholder': { color: 'var(--color-muted)' },
  '.cm-tooltip': { backgroundColor: 'var(--color-surface)' },
  '&.cm-focused': { outline: 'none' },
});

const colours = HighlightStyle.define([
  { tag: tags.string, color: 'var(--color-good)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--color-info)' },
]);

function findJsonError({ state: { doc } }: EditorView): Diagnostic[] {
  const from = doc.length > 0 ? jsonErrorAt(doc.toString()) : undefined;
  if (from === undefined) return [];
  return [
    { from, to: Math.min(from + 1, doc.length), severity: 'error', message: 'It stops being JSON here.' },
  ];
}

const plainText: Extension = [
  // Otherwise the editor would turn each CR LF into LF.
  EditorState.lineSeparator.of('\n'),
  EditorView.lineWrapping,
  lineNumbers(),
  highlightSpecialChars(),
  history(),
  keymap.of([...defaultKeymap, ...historyKeymap]),
  theme,
];
const asJson: Extension = [json(), syntaxHighlighting(colours), bracketMatching(), linter(findJsonError)];

/** Load it through `EditorField`, so that only a page that edits pays for it. */
export default function CodeEditor({
  label,
  initial,
  example = '',
  isJson,
  onChange,
}: CodeEditorProps): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const report = useEffectEvent(onChange);
  useEffect(() => {
    const view = new EditorView({
      parent: parent.current ?? undefined,
      doc: initial,
      extensions: [
        plainText,
        isJson ? asJson : [],
        placeholder(example),
        EditorView.contentAttributes.of({ 'aria-label': label }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && report(state.doc.toString())),
      ],
    });
    // It loads after its dialog has opened, and has put the focus on whatever comes next.
    view.focus();
    return () => view.destroy();
  }, [label, initial, example, isJson]);
  // 16px on a phone, where anything smaller makes the browser zoom in.
  return (
    <div
      ref={parent}
      className="overflow-clip rounded-md border border-line-strong text-xs outline-accent focus-within:outline-2 max-md:text-[1rem]"
    />
  );
}
