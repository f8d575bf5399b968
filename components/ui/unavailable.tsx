import { CircleHelp } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { Button, type ButtonLook } from './button';
import { CodeBlock } from './copy';
import { Prose } from './prose';

export interface Obstacle {
  reason: string;
  yaml?: string | null;
  grant?: string | null;
}

/** The reason, with the config and the grant that would remove it. */
export function ObstacleDetails({ reason, yaml, grant }: Obstacle): ReactNode {
  return (
    <div className="flex flex-col gap-2">
      <p className="wrap-anywhere">
        <Prose>{reason}</Prose>
      </p>
      {yaml && (
        <>
          <p className="text-xs text-muted">In the config file:</p>
          <CodeBlock code={yaml} label="YAML" />
        </>
      )}
      {grant && (
        <>
          <p className="text-xs text-muted">As the table’s owner:</p>
          <CodeBlock code={grant} label="GRANT" />
        </>
      )}
    </div>
  );
}

/** A disabled button, with a help button that says why. A tooltip alone would not work by touch or keyboard. */
export function UnavailableButton(
  props: ButtonLook & { obstacle: Obstacle; children: ReactNode },
): ReactNode {
  const { obstacle, children, size, icon } = props;
  return (
    <span className="inline-flex items-center gap-0.5">
      <Button size={size} icon={icon} disabled title={obstacle.reason}>
        {children}
      </Button>
      <Popover.Root>
        <Popover.Trigger asChild>
          <Button variant="ghost" size="sm" icon={CircleHelp} aria-label="Why is this unavailable?" />
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content
            aria-label="Why this is unavailable"
            align="end"
            sideOffset={6}
            collisionPadding={12}
            className="z-50 max-h-(--radix-popover-content-available-height) w-max max-w-[min(28rem,calc(100vw-1.5rem))] overflow-y-auto rounded-lg border bg-surface p-3 shadow-xl outline-none"
          >
            <ObstacleDetails {...obstacle} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
    </span>
  );
}
