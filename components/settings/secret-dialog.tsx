import type { ReactNode } from 'react';
import { CodeBlock } from '@/components/ui/copy';
import { Dialog } from '@/components/ui/dialog';

interface SecretDialogProps {
  title: string;
  label: string;
  secret: string;
  onClose: () => void;
  children: ReactNode;
}

export function SecretDialog({ title, label, secret, onClose, children }: SecretDialogProps): ReactNode {
  return (
    <Dialog ignoresOutsideClicks title={title} onClose={onClose}>
      <p className="text-muted">It is shown only this once. {children}</p>
      <CodeBlock label={label} code={secret} />
    </Dialog>
  );
}
