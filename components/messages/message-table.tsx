import { clsx } from 'clsx';
import { type MouseEvent, type ReactNode, useRef, useSyncExternalStore } from 'react';
import { Checkbox } from '@/components/ui/fields';
import { Table, Td, Th, Tr } from '@/components/ui/table';
import { Time } from '@/components/ui/time';
import { useShortcut } from '@/components/ui/use-shortcut';
import type { MessageSummary } from '@/contract/message';
import type { State } from '@/contract/states';
import { StateBadge } from './state-badge';
import type { Listing } from './use-listing';
import type { RowSelection } from './use-row-selection';

interface ListColumn {
  label: string;
  /** The mapped column that it needs. */
  field?: string;
  /** The tabs that show this column; by default, all. `undefined` stands for the "All" tab. */
  states?: (State | undefined)[];
  look?: { wide?: boolean; numeric?: boolean; className?: string };
  cell(row: MessageSummary): ReactNode;
}

const clipped = (text: string | null, className: string): ReactNode => (
  <div title={text ?? undefined} className={clsx('truncate', className)}>
    {text}
  </div>
);
const time = (value: string | null): ReactNode => value && <Time value={value} />;

const listColumns: ListColumn[] = [
  {
    label: 'State',
    states: [undefined],
    look: { wide: true },
    cell: (row) => <StateBadge state={row.state} />,
  },
  { label: 'Type', field: 'type', look: { wide: true }, cell: (row) => clipped(row.type, 'max-w-56') },
  {
    label: 'Aggregate',
    field: 'aggregate',
    look: { wide: true },
    cell: (row) => clipped(row.aggregate, 'max-w-40 font-mono text-xs'),
  },
  {
    label: 'Error',
    field: 'error',
    states: [undefined, 'dead', 'retrying', 'pending', 'discarded'],
    look: { wide: true, className: 'w-full max-w-0 min-w-40' },
    cell: (row) => clipped(row.errorLine, 'text-muted'),
  },
  { label: 'Attempts', field: 'attempts', look: { wide: true, numeric: true }, cell: (row) => row.attempts },
  {
    label: 'Due',
    field: 'dueAt',
    states: ['pending', 'retrying', 'scheduled'],
    look: { wide: true, numeric: true },
    cell: (row) => time(row.dueAt),
  },
  {
    label: 'Finished',
    field: 'finishedAt',
    states: ['sent'],
    look: { wide: true, numeric: true },
    cell: (row) => time(row.finishedAt),
  },
  { label: 'Created', field: 'createdAt', look: { numeric: true }, cell: (row) => time(row.createdAt) },
];

/** A phone has no room for the columns that tell rows apart, so they stand under the id. */
function PhoneDetails({ row, showsState }: { row: MessageSummary; showsState: boolean }): ReactNode {
  return (
    <div className="text-xs md:hidden">
      <div className="flex items-center gap-x-2">
        {showsState && <StateBadge state={row.state} />}
        <span className="max-w-full shrink-0 truncate empty:hidden">{row.type}</span>
      </div>
      <div className="truncate font-mono">{row.aggregate}</div>
      {row.state !== 'sent' && <div className="line-clamp-2 text-muted wrap-anywhere">{row.errorLine}</div>}
    </div>
  );
}

/** The server renders only a screenful of rows, so that the page shows sooner. The browser adds the rest. */
const rowsSentWithPage = 20;
const neverChanges = (): (() => void) => () => undefined;

interface MessageTableProps {
  listing: Listing;
  fields: string[];
  rows: MessageSummary[];
  selection: RowSelection;
}

export function MessageTable({ listing, fields, rows, selection }: MessageTableProps): ReactNode {
  const { opened, matching } = listing;
  const { selected } = selection;
  const columns = listColumns.filter(
    ({ field, states }) => (!field || fields.includes(field)) && (!states || states.includes(matching.state)),
  );
  const isOpen = (row: MessageSummary): boolean =>
    row.id === opened?.id && (!opened.state || row.state === opened.state);
  const shownRows = useSyncExternalStore(
    neverChanges,
    () => Infinity,
    () => rowsSentWithPage,
  );
  const openers = useRef<(HTMLButtonElement | null)[]>([]);

  /** The row that has the focus, or else the one that is open. */
  function currentIndex(): number {
    const focused = openers.current.findIndex((opener) =>
      opener?.closest('tr')?.contains(document.activeElement),
    );
    return focused === -1 ? rows.findIndex(isOpen) : focused;
  }
  function move(step: number): void {
    const index = Math.min(Math.max(currentIndex() + step, 0), rows.length - 1);
    openers.current[index]?.focus();
    if (opened) listing.open(rows[index] ?? null);
  }
  useShortcut('j', () => move(1));
  useShortcut('k', () => move(-1));
  useShortcut('x', () => selection.toggle(rows, currentIndex()));

  function onRowClick({ shiftKey, target }: MouseEvent, row: MessageSummary, index: number): void {
    const within = (selector: string): boolean =>
      target instanceof Element && target.closest(selector) !== null;
    if (within('time')) return;
    openers.current[index]?.focus();
    if (shiftKey || within('td:first-child')) selection.toggle(rows, index, shiftKey);
    else listing.open(row);
  }

  const head = (
    <>
      <Th className="w-0">
        <Checkbox
          aria-label="Select every row on this page"
          checked={selected.size === rows.length}
          onChange={() => (selected.size === rows.length ? selection.clear() : selection.selectAll(rows))}
        />
      </Th>
      <Th className="max-md:pl-0">Id</Th>
      {columns.map(({ label, look }) => (
        <Th key={label} {...look}>
          {label}
        </Th>
      ))}
    </>
  );
  return (
    <Table label="Messages" head={head}>
      {rows.slice(0, shownRows).map((row, index) => (
        <Tr
          key={`${row.state} ${row.id}`}
          selected={selected.has(row)}
          // Shift would select the text between two rows.
          onMouseDown={(event) => event.shiftKey && event.preventDefault()}
          onClick={(event) => onRowClick(event, row, index)}
          className={clsx('cursor-pointer', isOpen(row) && 'shadow-[inset_2px_0_var(--color-accent)]')}
        >
          <Td>
            <Checkbox aria-label={`Select ${row.id}`} checked={selected.has(row)} readOnly />
          </Td>
          <Td className="max-md:w-full max-md:max-w-0 max-md:pl-0">
            <button
              ref={(opener) => void (openers.current[index] = opener)}
              type="button"
              title={row.id}
              aria-current={isOpen(row)}
              className="link block min-h-6 max-w-44 min-w-6 scroll-my-20 truncate text-left font-mono text-xs max-md:max-w-full"
            >
              {row.id}
            </button>
            <PhoneDetails row={row} showsState={matching.state === undefined} />
          </Td>
          {columns.map(({ label, look, cell }) => (
            <Td key={label} {...look}>
              {cell(row)}
            </Td>
          ))}
        </Tr>
      ))}
    </Table>
  );
}
