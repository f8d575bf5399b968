import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Input, Select } from '@/components/ui/fields';
import type { Health } from '@/contract/health';
import { labelsOf, type SourceFilter } from './use-source-filter';

export function FilterBar({ filter, sources }: { filter: SourceFilter; sources: Health[] }): ReactNode {
  const { name, labels, set } = filter;
  const offered = [...new Set(sources.filter(filter.matches).flatMap(labelsOf))]
    .filter((label) => !labels.includes(label))
    .sort();
  return (
    <div role="search" aria-label="Sources" className="flex flex-wrap items-center gap-2 border-b px-4 py-2">
      <Input
        type="search"
        aria-label="Filter by name"
        placeholder="Filter by name"
        value={name}
        onChange={({ target }) => set({ name: target.value })}
        className="w-32 max-md:grow md:w-64"
      />
      {sources.some((source) => labelsOf(source).length > 0) && (
        <Select
          aria-label="Filter by label"
          value=""
          onChange={({ target }) => set({ label: [...labels, target.value] })}
          className="w-28 md:w-40"
        >
          <option value="" disabled>
            Label…
          </option>
          {offered.map((label) => (
            <option key={label} value={label}>
              {label}
            </option>
          ))}
        </Select>
      )}
      {labels.map((label) => (
        <Button
          key={label}
          size="sm"
          aria-label={`Stop filtering by ${label}`}
          className="max-w-full"
          onClick={() => set({ label: labels.filter((other) => other !== label) })}
        >
          <span className="truncate">{label}</span> <X aria-hidden />
        </Button>
      ))}
    </div>
  );
}
