import type { ReactNode } from 'react';
import { Select } from './fields';

interface FilterSelectProps<Value> {
  label: string;
  /** The option that filters nothing: "All sources". */
  all: string;
  options: readonly Value[];
  labelOf?: (value: Value) => string;
  value: Value | null;
  onChange: (value: Value | null) => unknown;
}

export function FilterSelect<Value extends string>(props: FilterSelectProps<Value>): ReactNode {
  const { label, all, options, labelOf = String, value, onChange } = props;
  // A link may filter by something that is no longer on offer, such as a source that was removed.
  const shown = value === null || options.includes(value) ? options : [value, ...options];
  return (
    <Select
      aria-label={label}
      value={value ?? ''}
      onChange={({ target }) => onChange(shown.find((option) => option === target.value) ?? null)}
      className="max-md:grow md:w-40"
    >
      <option value="">{all}</option>
      {shown.map((option) => (
        <option key={option} value={option}>
          {labelOf(option)}
        </option>
      ))}
    </Select>
  );
}
