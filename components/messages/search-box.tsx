import { clsx } from 'clsx';
import { useCombobox } from 'downshift';
import { Search } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { flushSync } from 'react-dom';
import { useApi } from '@/components/api/hooks';
import { Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { Kbd } from '@/components/ui/kbd';
import { useShortcut } from '@/components/ui/use-shortcut';
import { minute } from '@/contract/duration';
import { filterFields } from '@/contract/filter/fields';
import type { FilterError } from '@/contract/filter/filter';
import { withLocalTimes } from '@/contract/filter/local-times';
import { asFilter, fieldsIn, problemIn } from '@/contract/filter/typed-filter';
import type { State } from '@/contract/states';
import { type Completion, completionsOf, wordBefore } from './completions';

function Problem({ id, text, error }: { id: string; text: string; error: FilterError }): ReactNode {
  const { start, end } = error.place;
  return (
    <div id={id} role="alert" className="mt-1.5 text-xs wrap-anywhere">
      <p className="font-mono text-muted">
        {text.slice(Math.max(0, start - 40), start)}
        <mark className="rounded-xs bg-bad-soft text-bad underline decoration-wavy">
          {text.slice(start, Math.min(end, start + 80))}
        </mark>
        {text.slice(end, end + 40)}
      </p>
      <p className="text-bad">{error.problem}</p>
    </div>
  );
}

interface SearchBoxProps {
  name: string;
  state?: State;
  fields: string[];
  q: string;
  onSearch: (q: string) => void;
}

export function SearchBox({ name, state, fields, q, onSearch }: SearchBoxProps): ReactNode {
  const id = useId();
  const input = (): HTMLInputElement | null => document.getElementById(id) as HTMLInputElement | null;
  const [draft, setDraft] = useState({ of: q, text: q });
  /** Null while no completions are wanted. */
  const [caret, setCaret] = useState<number | null>(null);
  const [problem, setProblem] = useState<FilterError | null>(null);
  if (draft.of !== q) {
    setDraft({ of: q, text: q });
    setProblem(null);
  }
  useShortcut('/', () => input()?.focus());

  const { text } = draft;
  const seen = useApi('suggestFilters', { name, state }, { enabled: caret !== null, staleTime: 5 * minute });
  const word = caret === null ? undefined : wordBefore(text, caret);
  const options = word === undefined ? [] : completionsOf(word, fields, seen.data);
  const { highlightedIndex, setHighlightedIndex, getInputProps, getMenuProps, getItemProps } = useCombobox({
    inputId: id,
    items: options,
    isOpen: options.length > 0,
    inputValue: text,
    itemToString: (option) => option?.text ?? '',
    // Hovering highlights nothing, or Enter would accept whatever lies under a resting pointer.
    stateReducer: (current, { type, changes }) =>
      type === useCombobox.stateChangeTypes.ItemMouseMove ? current : changes,
  });

  function edit(changed: string, at: number | null): void {
    setDraft({ of: q, text: changed });
    setCaret(at);
    setProblem(null);
  }
  function close(): void {
    setCaret(null);
    setHighlightedIndex(-1);
  }
  function accept(option: Completion): void {
    const head =
      text.slice(0, (caret ?? 0) - (word ?? '').length) +
      option.text +
      (/[:.]$/.test(option.text) ? '' : ' ');
    setHighlightedIndex(-1);
    flushSync(() => edit(head + text.slice(caret ?? 0), head.length));
    input()?.setSelectionRange(head.length, head.length);
  }
  function search(): void {
    const filter = withLocalTimes(asFilter(text.trim()));
    const found = problemIn(filter);
    // A problem's place is in the text as it was rewritten.
    flushSync(() => setDraft({ of: q, text: filter }));
    setProblem(found);
    close();
    if (found) input()?.setSelectionRange(found.place.start, found.place.end);
    else onSearch(filter);
  }
  function onKeyDown(event: KeyboardEvent<HTMLInputElement> & { preventDownshiftDefault?: boolean }): void {
    const { key, shiftKey, currentTarget } = event;
    if (key === 'ArrowDown' || key === 'ArrowUp') return;
    // A completion replaces one word, so the other keys keep their meaning in a text box: Enter searches
    // unless a completion is highlighted, and Escape does not clear the text.
    event.preventDownshiftDefault = true;
    const completes = key === 'Tab' && !shiftKey && word;
    const highlighted = options[highlightedIndex];
    const picked = completes ? (highlighted ?? options[0]) : key === 'Enter' && highlighted;
    if (picked || key === 'Escape') event.preventDefault();
    if (picked) accept(picked);
    else if (key === 'Escape' && options.length === 0) currentTarget.blur();
    else if (/^(Escape|Arrow|Home|End)/.test(key)) close();
  }

  return (
    <Form onSubmit={search} className="relative min-w-0 grow basis-80">
      <div className="relative flex items-center">
        <Search aria-hidden className="pointer-events-none absolute left-2.5 size-3.5 text-muted" />
        <Input
          {...getInputProps({
            'aria-label': 'Search messages',
            onChange: ({ currentTarget }) => edit(currentTarget.value, currentTarget.selectionStart),
            onFocus: () => setCaret(text === '' ? 0 : null),
            onClick: () => setCaret(text === '' ? 0 : null),
            onBlur: close,
            onKeyDown,
          })}
          aria-invalid={problem !== null}
          aria-describedby={problem ? `${id}-problem` : undefined}
          placeholder="Any id or value, or error:timeout"
          autoCapitalize="off"
          spellCheck={false}
          enterKeyHint="search"
          className="w-full px-8! font-mono max-md:pr-2! md:text-xs"
        />
        <span aria-hidden className="pointer-events-none absolute right-1.5 max-md:hidden">
          <Kbd>/</Kbd>
        </span>
      </div>
      <ul
        {...getMenuProps({ 'aria-label': 'Completions' })}
        hidden={options.length === 0}
        className="absolute inset-x-0 z-20 mt-1 max-w-lg rounded-md border bg-surface p-1 shadow-lg"
      >
        {options.map((option, index) => (
          <li
            key={option.text}
            {...getItemProps({ item: option, index, onClick: () => accept(option) })}
            className={clsx(
              'flex h-7 cursor-pointer items-center justify-between gap-4 rounded px-2 text-xs',
              index === highlightedIndex ? 'bg-accent-soft' : 'hover:bg-sunken',
            )}
          >
            <span className="truncate font-mono">{option.text}</span>
            <span className="shrink-0 text-muted">{option.hint}</span>
          </li>
        ))}
      </ul>
      {problem && <Problem id={`${id}-problem`} text={text} error={problem} />}
      {!problem && fieldsIn(q).some((field) => filterFields[field].kind === 'time') && (
        <p className="mt-1.5 text-xs text-muted">
          A time without an offset is read in your zone, {Intl.DateTimeFormat().resolvedOptions().timeZone},
          as the list shows it.
        </p>
      )}
    </Form>
  );
}
