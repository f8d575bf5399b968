import { clsx } from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from './link';

const variants = {
  primary: 'border-transparent bg-accent-solid text-white hover:brightness-95',
  secondary: 'border-line-strong bg-surface text-ink hover:bg-sunken',
  ghost: 'border-transparent text-muted hover:bg-sunken hover:text-ink',
  danger: 'border-transparent bg-bad-solid text-white hover:brightness-95',
};

const sizes = {
  sm: 'min-h-7 px-2 text-xs max-md:min-h-11 max-md:min-w-11 max-md:px-3',
  md: 'min-h-8 px-3 text-sm max-md:min-h-11',
  lg: 'min-h-9 px-4 text-base max-md:min-h-12',
};

export interface ButtonLook {
  variant?: keyof typeof variants;
  size?: keyof typeof sizes;
  icon?: LucideIcon;
  className?: string;
}

export function classesOf({ variant = 'secondary', size = 'md', className }: ButtonLook): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border font-medium whitespace-nowrap',
    'disabled:cursor-not-allowed disabled:opacity-50 [&>svg]:size-3.5 [&>svg]:shrink-0',
    variants[variant],
    sizes[size],
    className,
  );
}

type ButtonProps = ButtonLook &
  ComponentProps<'button'> & {
    busy?: boolean;
    /** Each of several quick clicks counts, as when turning pages. */
    repeatable?: boolean;
  };

/**
 * While `busy` it ignores clicks but is not disabled, so that it keeps the keyboard's focus. It also ignores the second
 * click of a double click, which may have been meant for the button that was there before: Pause turns into Resume.
 */
export function Button(props: ButtonProps): ReactNode {
  const { variant, size, className, icon: Icon, busy, repeatable, onClick, children, ...rest } = props;
  return (
    <button
      type="button"
      {...rest}
      aria-busy={busy}
      onClick={(event) =>
        busy || (event.detail > 1 && !repeatable) ? event.preventDefault() : onClick?.(event)
      }
      className={classesOf({ variant, size, className })}
    >
      {busy ? (
        <LoaderCircle aria-hidden className="motion-safe:animate-spin" />
      ) : (
        Icon && <Icon aria-hidden />
      )}
      {children}
    </button>
  );
}

export function LinkButton(props: ButtonLook & ComponentProps<typeof Link>): ReactNode {
  const { variant, size, className, icon: Icon, children, ...rest } = props;
  return (
    <Link {...rest} className={classesOf({ variant, size, className })}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Link>
  );
}

/** For an address that is not one of our pages. */
export function AnchorButton(props: ButtonLook & { href: string; children: ReactNode }): ReactNode {
  return (
    <a href={props.href} className={classesOf(props)}>
      {props.children}
    </a>
  );
}
