import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSourceNames } from '@/components/api/source-names';
import { Button } from '@/components/ui/button';
import { Field, Select } from '@/components/ui/fields';

export function SourceChooser({
  chosen,
  onChange,
}: {
  chosen: string[];
  onChange: (names: string[]) => unknown;
}): ReactNode {
  const others = useSourceNames()
    .filter((name) => !chosen.includes(name))
    .sort();
  return (
    <>
      <Field label="Sources">
        <Select value="" onChange={({ target }) => onChange([...chosen, target.value])} className="w-44">
          <option value="">Add a source…</option>
          {others.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      </Field>
      <ul aria-label="Chosen sources" className="flex flex-wrap gap-2 empty:hidden md:pt-5">
        {chosen.map((name) => (
          <li key={name}>
            <Button
              icon={X}
              aria-label={`Remove ${name}`}
              onClick={() => onChange(chosen.filter((other) => other !== name))}
            >
              {name}
            </Button>
          </li>
        ))}
      </ul>
    </>
  );
}
