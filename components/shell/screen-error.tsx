import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Notice } from '@/components/ui/notice';
import { Page } from '@/components/ui/page';

export function ScreenError({ error }: { error: Error }): ReactNode {
  return (
    <Page title="This screen failed" description="Operations that are running are not affected.">
      <Notice tone="bad" role="alert" action={<Button onClick={() => location.reload()}>Reload</Button>}>
        {error.message}
      </Notice>
    </Page>
  );
}
