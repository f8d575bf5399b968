import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { basePath } from '@/components/api/base-path';
import { Providers } from '@/components/shell/providers';
import './styles.css';

// A page rendered at build time could not carry the request's nonce.
export const dynamic = 'force-dynamic';

export const metadata: Metadata = {
  title: { default: 'Outbox Console', template: '%s · Outbox Console' },
  icons: `${basePath}/icon.svg`,
  robots: { index: false },
};

export default function RootLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
