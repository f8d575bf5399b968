import {
  parseAsBoolean,
  parseAsInteger,
  parseAsString,
  useQueryStates,
  type UseQueryStatesReturn,
} from 'nuqs';
import type { ReactNode } from 'react';
import { useSourceNames } from '@/components/api/source-names';
import { Checkbox, Field, Input } from '@/components/ui/fields';
import { FilterSelect } from '@/components/ui/filter-select';
import { capitalize } from '@/components/ui/format';
import { LocalTimeInput } from '@/components/ui/local-time-input';

// Typed filters replace the history entry, or each keystroke would add one.
const typed = parseAsString.withOptions({ history: 'replace' });

const parameters = {
  actor: typed,
  action: parseAsString,
  source: parseAsString,
  operation: typed,
  from: typed,
  to: typed,
  /** Show the entries of batches and notices too. */
  unfolded: parseAsBoolean.withDefault(false),
  cursor: parseAsString,
  entry: parseAsInteger,
};

export function useAuditParameters(): UseQueryStatesReturn<typeof parameters> {
  return useQueryStates(parameters, { history: 'push' });
}

const subjects = [
  'approval',
  'archive',
  'audit',
  'batch',
  'canary',
  'config',
  'glass',
  'hold',
  'message',
  'notice',
  'receiver',
  'operation',
  'policy',
  'request',
  'session',
  'silence',
  'source',
  'token',
  'user',
];

export function AuditFilterBar(): ReactNode {
  const [filter, setParameters] = useAuditParameters();
  const filterBy = (change: Partial<typeof filter>): void =>
    void setParameters({ ...change, cursor: null, entry: null });
  return (
    <div role="search" className="grid grid-cols-2 items-end gap-2 md:flex md:flex-wrap">
      <Field label="Actor" className="col-span-2 md:w-52">
        <Input
          type="search"
          placeholder="Part of an email"
          value={filter.actor ?? ''}
          onChange={({ target }) => filterBy({ actor: target.value || null })}
        />
      </Field>
      <Field label="Action">
        <FilterSelect
          label="Action"
          all="All actions"
          options={subjects}
          labelOf={(action) => (action.includes('.') ? action : capitalize(action))}
          value={filter.action}
          onChange={(action) => filterBy({ action })}
        />
      </Field>
      <Field label="Source">
        <FilterSelect
          label="Source"
          all="All sources"
          options={useSourceNames()}
          value={filter.source}
          onChange={(source) => filterBy({ source })}
        />
      </Field>
      <Field label="Operation" className="col-span-2 md:w-40">
        <Input
          type="search"
          placeholder="Its id, or the start"
          value={filter.operation ?? ''}
          onChange={({ target }) => filterBy({ operation: target.value.trim() || null })}
        />
      </Field>
      {(['from', 'to'] as const).map((end) => (
        <Field key={end} label={capitalize(end)} className="col-span-2">
          <LocalTimeInput value={filter[end]} onChange={(time) => filterBy({ [end]: time })} />
        </Field>
      ))}
      {filter.action === null && (
        <div className="col-span-2 flex h-8 items-center">
          <Checkbox
            label="Show batches and notices"
            checked={filter.unfolded}
            onChange={({ target }) => filterBy({ unfolded: target.checked })}
          />
        </div>
      )}
    </div>
  );
}
