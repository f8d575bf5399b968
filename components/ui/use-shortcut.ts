import { useEffectEvent, useLayoutEffect } from 'react';

const takesKeys = 'input:not([type=checkbox]), textarea, select';

/** Binds a single key, such as `j` or `?`. It is ignored while someone types, and while a modal dialog is open. */
export function useShortcut(key: string, handler: (event: KeyboardEvent) => unknown): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== key || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.matches(takesKeys)) return;
    if (document.querySelector('[data-backdrop]')) return;
    event.preventDefault();
    handler(event);
  });
  // Before the paint, so that a key works as soon as its rows can be seen.
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    document.addEventListener('keydown', listener);
    return () => document.removeEventListener('keydown', listener);
  }, []);
}
