import { type ReactNode, useState } from 'react';
import { useApi } from '@/components/api/hooks';
import { useMemberNames, useSourceNames } from '@/components/api/source-names';
import { Checkbox, Input } from '@/components/ui/fields';
import { hasWords } from '@/components/ui/has-words';
import { minute } from '@/contract/duration';
import { formatCount } from '@/contract/quantities';

const mostOffered = 12;

/** Those that are ticked always show. Among many, the others are found by name, and so are a group's members. */
export function SourceChoices({
  chosen,
  onChange,
}: {
  chosen: string[];
  onChange: (chosen: string[]) => void;
}): ReactNode {
  const [typed, setTyped] = useState('');
  const sources = useSourceNames();
  const hasGroup = useApi('listSources', {}, { staleTime: minute }).data?.items.some(
    ({ members }) => members,
  );
  const matching = [...sources, ...useMemberNames(typed.trim() !== '')].filter((name) =>
    hasWords(name, typed),
  );
  const names = new Set([...matching.slice(0, mostOffered), ...chosen]);
  const unlisted = matching.filter((name) => !names.has(name)).length;
  return (
    <div role="group" aria-label="Sources" className="grid gap-2 pl-6 wrap-anywhere sm:grid-cols-2">
      {(hasGroup || sources.length > mostOffered) && (
        <Input
          type="search"
          aria-label="Find a source or a member"
          placeholder="Find a source or a member"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
          className="col-span-full"
        />
      )}
      {[...names].map((name) => (
        <Checkbox
          key={name}
          label={name}
          checked={chosen.includes(name)}
          onChange={({ target }) =>
            onChange(target.checked ? [...chosen, name] : chosen.filter((other) => other !== name))
          }
        />
      ))}
      {unlisted > 0 && (
        <p className="col-span-full text-xs text-muted">
          Type a name to find the other {formatCount(unlisted)}.
        </p>
      )}
    </div>
  );
}
