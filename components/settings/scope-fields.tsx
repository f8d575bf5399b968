import type { ReactNode } from 'react';
import { roleDescriptions } from '@/components/access/role-descriptions';
import { Checkbox, Field, Select } from '@/components/ui/fields';
import { capitalize } from '@/components/ui/format';
import { includesRole, role as roleSchema, type Role, roles, type Scope } from '@/contract/roles';
import { SourceChoices } from './source-choices';

export function describeSources(sources: Scope['sources']): string {
  return sources ? sources.join(', ') || 'None' : 'All';
}

export function ScopeFields({
  scope,
  most,
  onChange,
}: {
  scope: Scope;
  most: Role;
  onChange: (scope: Scope) => void;
}): ReactNode {
  const { role, sources } = scope;
  const choose = (sources: Scope['sources']): void => onChange({ role, sources });
  return (
    <>
      <Field label="Role" hint={`${roleDescriptions[role]}.`}>
        <Select
          value={role}
          onChange={({ target }) => onChange({ role: roleSchema.parse(target.value), sources })}
        >
          {roles
            .filter((option) => includesRole(most, option))
            .map((option) => (
              <option key={option} value={option}>
                {capitalize(option)}
              </option>
            ))}
        </Select>
      </Field>
      <Checkbox
        label="Limit to some sources"
        checked={!!sources}
        onChange={({ target }) => choose(target.checked ? [] : null)}
      />
      {sources && <SourceChoices chosen={sources} onChange={choose} />}
    </>
  );
}
