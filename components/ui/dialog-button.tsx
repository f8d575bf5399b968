import { type ReactNode, useState } from 'react';
import { Button, type ButtonLook } from './button';
import { UnavailableButton } from './unavailable';

interface DialogButtonProps extends ButtonLook {
  label: string;
  /** Why it cannot be used. */
  unavailable?: string | null;
  children: (close: () => void) => ReactNode;
}

/** A button, and the dialog that it opens. */
export function DialogButton({ label, unavailable, children, ...look }: DialogButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      {unavailable ? (
        <UnavailableButton {...look} obstacle={{ reason: unavailable }}>
          {label}
        </UnavailableButton>
      ) : (
        <Button {...look} aria-haspopup="dialog" onClick={() => setOpen(true)}>
          {label}
        </Button>
      )}
      {open && children(() => setOpen(false))}
    </>
  );
}
