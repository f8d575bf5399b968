import type { ReactNode } from 'react';
import { Dialog } from '@/components/ui/dialog';
import { Kbd } from '@/components/ui/kbd';

const shortcuts = {
  Everywhere: {
    'Go to a screen, a source or a message': ['Ctrl K', '⌘ K'],
    'Close a dialog or a panel': ['Esc'],
    'Show this list': ['?'],
  },
  'In a list of messages': {
    Search: ['/'],
    'Next row, previous row': ['j', 'k'],
    'Open the row': ['Enter'],
    'Select the row': ['x'],
    'Select a range': ['Shift click'],
  },
};

export function ShortcutHelp({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      {Object.entries(shortcuts).map(([place, actions]) => (
        <div key={place}>
          <h3 className="text-xs text-muted">{place}</h3>
          <dl className="divide-y">
            {Object.entries(actions).map(([action, keys]) => (
              <div key={action} className="flex items-center justify-between gap-4 py-1.5">
                <dt>{action}</dt>
                <dd className="flex gap-1">
                  {keys.map((key) => (
                    <Kbd key={key}>{key}</Kbd>
                  ))}
                </dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </Dialog>
  );
}
