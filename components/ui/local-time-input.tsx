import { type ReactNode, useEffect, useRef } from 'react';
import { minute } from '@/contract/duration';
import { Input } from './fields';

function toInstant(local: string): string | null {
  const time = new Date(local);
  return Number.isNaN(time.getTime()) ? null : time.toISOString();
}

function toLocal(instant: string | null): string {
  const time = new Date(instant ?? NaN);
  if (Number.isNaN(time.getTime())) return '';
  return new Date(time.getTime() - time.getTimezoneOffset() * minute).toISOString().slice(0, 16);
}

/** An instant, shown and typed in the browser's zone. */
export function LocalTimeInput({
  value,
  onChange,
}: {
  value: string | null;
  onChange: (value: string | null) => unknown;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  // Set here rather than rendered: the server does not know the zone, and a half-typed time must not be wiped.
  useEffect(() => {
    if (input.current && toInstant(input.current.value) !== value) input.current.value = toLocal(value);
  }, [value]);
  return (
    <Input
      ref={input}
      type="datetime-local"
      max="9999-12-31T00:00"
      onChange={({ target }) => onChange(toInstant(target.value))}
    />
  );
}
