import { basePath } from './base-path';

// Going to the sign-in page and back both reload the page, so that one user's cached data is never shown to the next.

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
  // Prefixed with our origin, so that a crafted link cannot redirect to another site.
  location.replace(location.origin + basePath + pageAfterSignIn());
}
