import { basePath } from './base-path';

// Both ways load the page anew, so that nothing that one person fetched is shown to the next.

export function goToSignIn(): void {
  const here = location.pathname.slice(basePath.length) + location.search;
  const query = here.length > 1 ? `?${new URLSearchParams({ next: here })}` : '';
  location.replace(`${basePath}/sign-in${query}`);
}

/** The link that led to the sign-in page. */
export function pageAfterSignIn(): string {
  const next = new URLSearchParams(location.search).get('next');
  return next?.startsWith('/') ? next : '/';
}

export function returnFromSignIn(): void {
  // Joined to our origin, so that it cannot lead elsewhere.
  location.replace(location.origin + basePath + pageAfterSignIn());
}
