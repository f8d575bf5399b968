import { Plus, X } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { useMemberNames, useSourceNames } from '@/components/api/source-names';
import { Button } from '@/components/ui/button';
import { Input, Select } from '@/components/ui/fields';
import { capitalize } from '@/components/ui/format';
import { type Role, role as roleSchema, roles } from '@/contract/roles';

export type SourceRole = [source: string, role: Role];

export function SourceRoleFields({
  rows,
  onChange,
}: {
  rows: SourceRole[];
  onChange: (rows: SourceRole[]) => void;
}): ReactNode {
  const listId = useId();
  const names = [...useSourceNames(), ...useMemberNames(rows.some(([source]) => source.includes('.')))];
  return (
    <div className="flex flex-col items-start gap-2">
      {rows.map(([source, role], index) => (
        <div key={index} className="grid w-full grid-cols-[8rem_auto_1fr_auto] items-center gap-2">
          <Select
            aria-label="Also"
            value={role}
            onChange={({ target }) => onChange(rows.with(index, [source, roleSchema.parse(target.value)]))}
          >
            {roles.map((option) => (
              <option key={option} value={option}>
                {capitalize(option)}
              </option>
            ))}
          </Select>
          on
          <Input
            aria-label="On the source"
            placeholder="A source or a group"
            list={listId}
            required
            autoComplete="off"
            value={source}
            onChange={({ target }) => onChange(rows.with(index, [target.value.trim(), role]))}
          />
          <Button
            variant="ghost"
            size="sm"
            icon={X}
            aria-label={`Remove ${role} on ${source}`}
            onClick={() => onChange(rows.toSpliced(index, 1))}
          />
        </div>
      ))}
      <datalist id={listId}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Button size="sm" icon={Plus} onClick={() => onChange([...rows, ['', 'approver']])}>
        Add a role on one source
      </Button>
    </div>
  );
}
