import { type RefObject, useEffect, useRef } from 'react';

/** Less than this much of a list shows its heading and no row. */
const leastShownPx = 320;

/** Once `when` holds, scrolls to the element if little or none of it is on the screen. */
export function useScrollIntoView(when: boolean): RefObject<HTMLDivElement | null> {
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const top = element.current?.getBoundingClientRect().top ?? 0;
    if (when && top > window.innerHeight - leastShownPx) element.current?.scrollIntoView();
  }, [when]);
  return element;
}
