'use client';

import { clsx } from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { createContext, type ReactNode, useEffect, useState } from 'react';
import { Button } from './button';

/** The props of Dialog and SidePanel, which are open for as long as they are rendered. */
interface OverlayProps {
  title: ReactNode;
  onClose: () => unknown;
  children: ReactNode;
}

/** What opened the latest overlay. One that takes another's place, as a link does its form's, inherits it. */
let latestOpener: Element | null = null;

/** Gives the focus back on closing. Radix does that only for its own Trigger, which these overlays do not use. */
function useReturnFocus(): () => void {
  const [opener] = useState(() => (typeof document === 'undefined' ? null : document.activeElement));
  useEffect(() => {
    if (opener?.isConnected) latestOpener = opener;
  }, [opener]);
  return () => {
    if (document.activeElement !== document.body) return;
    const target = [opener, latestOpener].find((element) => element?.isConnected);
    if (target instanceof HTMLElement) target.focus();
    // The action has removed its own button, and the next Tab would leave the page.
    else document.querySelector('main')?.focus({ preventScroll: true });
  };
}

function CloseButton({ className }: { className?: string }): ReactNode {
  return (
    <Radix.Close asChild>
      <Button variant="ghost" size="sm" icon={X} aria-label="Close" className={className} />
    </Radix.Close>
  );
}

interface DialogProps extends OverlayProps {
  /** Leaves the whole box to the children, and the title to screen readers. */
  bare?: boolean;
  /** For a dialog that holds something that a stray click must not lose. */
  ignoresOutsideClicks?: boolean;
  /** For an editor. */
  wide?: boolean;
}

export function Dialog({
  title,
  onClose,
  bare,
  ignoresOutsideClicks,
  wide,
  children,
}: DialogProps): ReactNode {
  return (
    <Radix.Root open onOpenChange={() => onClose()}>
      <Radix.Portal>
        <Radix.Overlay data-backdrop className="fixed inset-0 z-40 bg-black/50" />
        <Radix.Content
          aria-describedby={undefined}
          onInteractOutside={(event) => ignoresOutsideClicks && event.preventDefault()}
          onCloseAutoFocus={useReturnFocus()}
          className={clsx(
            'fixed inset-x-3 top-[8dvh] z-50 mx-auto flex max-h-[84dvh] flex-col gap-3 overflow-y-auto',
            'rounded-xl border bg-surface shadow-2xl outline-none md:top-[14dvh] md:max-h-[76dvh]',
            wide ? 'max-w-3xl' : 'max-w-lg',
            !bare && 'p-5',
          )}
        >
          <Radix.Title className={bare ? 'sr-only' : 'pr-8 text-base font-semibold wrap-anywhere'}>
            {title}
          </Radix.Title>
          {children}
          {!bare && <CloseButton className="absolute top-4 right-4 max-md:top-2 max-md:right-2" />}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export const InSidePanel = createContext(false);

/** Not modal: the list beside it stays in use, and another row can be opened without closing it. */
export function SidePanel({
  title,
  actions,
  onClose,
  children,
}: OverlayProps & { actions?: ReactNode }): ReactNode {
  return (
    <Radix.Root open modal={false} onOpenChange={() => onClose()}>
      <Radix.Portal>
        <Radix.Content
          aria-describedby={undefined}
          onInteractOutside={(event) => event.preventDefault()}
          onCloseAutoFocus={useReturnFocus()}
          className="fixed inset-y-0 right-0 z-30 flex w-full max-w-2xl flex-col border-l bg-surface shadow-2xl outline-none"
        >
          <div className="flex min-h-12 shrink-0 flex-wrap items-center gap-2 border-b py-2 pr-14 pl-4">
            <Radix.Title className="mr-auto min-w-0 text-base font-semibold wrap-anywhere">
              {title}
            </Radix.Title>
            <CloseButton className="absolute top-2.5 right-4 max-md:top-0.5 max-md:right-2" />
            {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
          </div>
          <div
            tabIndex={0}
            className="flex grow flex-col gap-4 overflow-y-auto overscroll-contain p-4 -outline-offset-2 *:shrink-0"
          >
            <InSidePanel value>{children}</InSidePanel>
          </div>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
