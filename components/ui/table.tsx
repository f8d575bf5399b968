import { clsx } from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

/** Scrolls sideways within itself where it is too wide. `head` is its `Th`s, `children` its `Tr`s. */
export function Table(props: {
  label: string;
  head: ReactNode;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div
      role="group"
      aria-label={props.label}
      tabIndex={0}
      className="relative overflow-x-auto -outline-offset-2"
    >
      <table aria-label={props.label} className={clsx('w-full text-left', props.className)}>
        <thead>
          <tr>{props.head}</tr>
        </thead>
        <tbody>{props.children}</tbody>
      </table>
    </div>
  );
}

export function Tr({
  selected,
  className,
  ...rest
}: ComponentProps<'tr'> & { selected?: boolean }): ReactNode {
  return (
    <tr {...rest} className={clsx('border-t', selected ? 'bg-accent-soft' : 'hover:bg-canvas', className)} />
  );
}

interface CellLook {
  numeric?: boolean;
  /** Left out on a phone. */
  wide?: boolean;
}

function cellClasses({ numeric, wide }: CellLook): string {
  return clsx('px-3 first:pl-4 last:pr-4', numeric && 'text-right tabular-nums', wide && 'max-md:hidden');
}

export function Th({ numeric, wide, className, ...rest }: ComponentProps<'th'> & CellLook): ReactNode {
  const own = 'h-8 text-xs font-medium whitespace-nowrap text-muted';
  return <th scope="col" {...rest} className={clsx(own, cellClasses({ numeric, wide }), className)} />;
}

export function Td({ numeric, wide, className, ...rest }: ComponentProps<'td'> & CellLook): ReactNode {
  return <td {...rest} className={clsx('h-9 py-1.5', cellClasses({ numeric, wide }), className)} />;
}
