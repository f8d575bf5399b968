import type { ReactNode } from 'react';
import { levels } from '@/components/health/levels';
import { StateMark } from '@/components/ui/badge';
import { Link } from '@/components/ui/link';
import { sourcePath, type Verdict } from '@/contract/health';
import { formatCount } from '@/contract/quantities';

interface MemberLinksProps {
  group: string;
  members: { member: string; level?: Verdict['level'] }[];
  /** Of which these are the first. */
  total: number;
}

export function MemberLinks({ group, members, total }: MemberLinksProps): ReactNode {
  return (
    <p className="flex flex-wrap items-center gap-x-3">
      {members.map(({ member, level }) => (
        <Link
          key={member}
          href={sourcePath(`${group}.${member}`)}
          className="link relative flex min-h-6 min-w-6 items-center gap-1"
        >
          {level && <StateMark {...levels[level]} />}
          {member}
        </Link>
      ))}
      {total > members.length && (
        <span className="text-muted">and {formatCount(total - members.length)} more</span>
      )}
    </p>
  );
}
