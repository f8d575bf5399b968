import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Kbd } from '@/components/ui/kbd';
import { useShortcut } from '@/components/ui/use-shortcut';
import { CommandPalette } from './command-palette';
import { ShortcutHelp } from './shortcut-help';

/** The command palette's button, and the keys that work on every screen. */
export function GoTo(): ReactNode {
  const [open, setOpen] = useState<'palette' | 'help' | null>(null);
  useShortcut('?', () => setOpen('help'));
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent): void {
      if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOpen((current) => (current === 'palette' ? null : 'palette'));
    }
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);

  return (
    <>
      <button
        type="button"
        onClick={() => setOpen('palette')}
        className="flex h-8 shrink-0 items-center gap-2.5 rounded-md px-2 text-muted hover:text-ink md:border md:bg-canvas md:pr-1.5"
      >
        <Search aria-hidden className="size-4 md:size-3.5" />
        <span className="max-md:sr-only">Go to…</span>
        <span className="ml-auto flex max-md:hidden">
          <Kbd>Ctrl K</Kbd>
        </span>
      </button>
      {open === 'palette' && <CommandPalette onClose={() => setOpen(null)} onHelp={() => setOpen('help')} />}
      {open === 'help' && <ShortcutHelp onClose={() => setOpen(null)} />}
    </>
  );
}
