import type { ReactNode } from 'react';
import { LinkButton } from '@/components/ui/button';
import { PublicPage } from './public-page';

export function NotFound(): ReactNode {
  return (
    <PublicPage title="There is no such page">
      <p className="text-muted">The link may be cut short, or from another version of the console.</p>
      <LinkButton href="/" variant="primary" size="lg">
        Go to the overview
      </LinkButton>
    </PublicPage>
  );
}
