import { basePath } from './base-path';

// Both load the page anew, so that nothing that one person fetched is shown to the next.

export function goToSignIn(): void {
  const here = location.pathname.slice(basePath.length) + location.search;
  const query = here.length > 1 ? `?${new URLSearchParams({ next: here })}` : '';
  location.replace(`${basePath}/sign-in${query}`);
}

/** Opens the link that led to the sign-in page. It is joined to our origin, so it cannot lead elsewhere. */
export function returnFromSignIn(): void {
  const next = new URLSearchParams(location.search).get('next');
  location.replace(location.origin + basePath + (next?.startsWith('/') ? next : '/'));
}
