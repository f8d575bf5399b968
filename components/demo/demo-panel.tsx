import { FlaskConical, X } from 'lucide-react';
import { Popover } from 'radix-ui';
import type { ReactNode } from 'react';
import { useApi } from '@/components/api/hooks';
import { useRoleRefusal, useSession } from '@/components/api/session';
import { Button } from '@/components/ui/button';
import { Loaded } from '@/components/ui/states';
import { ServiceControls } from './service-controls';

function Services(): ReactNode {
  const services = useApi('listDemoServices', {}, { refetchInterval: 5000 });
  const refusal = useRoleRefusal('operator', undefined);
  return (
    <>
      <p className="text-xs text-muted">
        {refusal ?? 'Cause some trouble, and watch its finding appear within a minute.'}
      </p>
      <Loaded query={services}>
        {({ items }) =>
          items.map((service) => (
            <ServiceControls key={service.name} service={service} disabled={refusal !== null} />
          ))
        }
      </Loaded>
    </>
  );
}

/** Rendered only in the demo. It stays open while the visitor moves between screens. */
export function DemoPanel(): ReactNode {
  const session = useSession().data;
  if (!session?.user || session.demoRoles.length === 0) return null;
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button size="sm" icon={FlaskConical} className="md:mt-auto md:[&+*]:mt-0">
          <span className="max-md:sr-only">Demo controls</span>
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          aria-label="Demo controls"
          side="top"
          align="start"
          sideOffset={8}
          collisionPadding={12}
          onInteractOutside={(event) => event.preventDefault()}
          className="z-30 flex max-h-(--radix-popover-content-available-height) w-80 flex-col gap-2 overflow-y-auto rounded-xl border bg-surface p-3 shadow-2xl outline-none"
        >
          <div className="flex items-center justify-between">
            <h2 className="font-semibold">Demo controls</h2>
            <Popover.Close asChild>
              <Button variant="ghost" size="sm" icon={X} aria-label="Close" />
            </Popover.Close>
          </div>
          <Services />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
