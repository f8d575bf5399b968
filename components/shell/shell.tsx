'use client';

import { type ReactNode, useEffect } from 'react';
import { useSession } from '@/components/api/session';
import { goToSignIn } from '@/components/api/sign-in-redirect';
import { DemoPanel } from '@/components/demo/demo-panel';
import { Link } from '@/components/ui/link';
import { Loaded } from '@/components/ui/states';
import { Account } from './account';
import { Brand } from './brand';
import { ConfigBanner } from './config-banner';
import { GoTo } from './go-to';
import { Navigation } from './navigation';
import { OfflineNotice } from './offline-notice';
import { SourceLinks } from './source-links';
import { StoreBanner } from './store-banner';

/** With `likelySignedIn`, the screen starts its own requests without waiting for the session's. */
export function Shell({
  likelySignedIn,
  children,
}: {
  likelySignedIn: boolean;
  children: ReactNode;
}): ReactNode {
  const session = useSession();
  const signedOut = session.data?.user === null;
  const signedIn = likelySignedIn || Boolean(session.data?.user);
  useEffect(() => {
    if (signedOut) goToSignIn();
  }, [signedOut]);

  return (
    <div className="md:pl-56">
      <header className="flex gap-1 bg-surface max-md:h-12 max-md:items-center max-md:border-b max-md:px-4 md:fixed md:inset-y-0 md:left-0 md:w-56 md:flex-col md:gap-3 md:border-r md:p-3">
        <a href="#main" className="fixed top-2 left-2 z-50 rounded-md bg-surface px-3 py-2 not-focus:sr-only">
          Skip to the content
        </a>
        <Link href="/" className="rounded-md max-md:mr-auto md:px-1 md:py-2">
          <Brand />
        </Link>
        <GoTo />
        <Navigation signedIn={signedIn} />
        {signedIn && <SourceLinks />}
        <DemoPanel />
        <Account />
      </header>
      <main id="main" tabIndex={-1} className="mx-auto max-w-400 p-4 pb-20 outline-none md:px-6 md:py-5">
        <OfflineNotice />
        <StoreBanner />
        <ConfigBanner />
        {signedIn ? children : <Loaded query={session}>{() => null}</Loaded>}
      </main>
    </div>
  );
}
