export const password = 'a long enough password';

/** Calls /api/v1 as the console's own pages do: with an Origin header and the cookies that it was given. */
export function browserAt(url, ownHeaders = {}) {
  const cookies = new Map();
  return async function call(method, route, body, headers = {}) {
    const cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const sent = { origin: new URL(url).origin, ...(cookie && { cookie }), ...ownHeaders, ...headers };
    const response = await fetch(`${url}/api/v1${route}`, {
      method,
      redirect: 'manual',
      headers: Object.entries(sent).filter(([, value]) => value !== undefined),
      body: body && JSON.stringify(body),
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      cookies.set(name, value);
    }
    const text = await response.text();
    const isJson = response.headers.get('content-type')?.startsWith('application/json');
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  };
}

/** Follows a one-time link, and returns a browser that is signed in. */
export async function joinBy(url, link, email = undefined) {
  const browser = browserAt(url);
  const accepted = await browser('POST', '/invitations/accept', {
    code: link.trim().split('#')[1],
    email,
    password,
  });
  const signedIn = await browser('POST', '/session', { email: accepted.body.email, password });
  if (signedIn.status !== 200)
    throw new Error(`Could not join: ${JSON.stringify([accepted.body, signedIn.body])}`);
  return browser;
}

/** The link that a console with no admin prints when it starts. */
export async function firstAdminLink(server) {
  for (;;) {
    const link = /^http\S+#\S+$/m.exec(server.output())?.[0];
    if (link) return link;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

/** Has an admin add someone, who then signs in and makes a token. */
export async function addPerson(server, admin, email, role, sources = undefined) {
  const { user, link } = (await admin('POST', '/users', { email, role, sources })).body;
  const browser = await joinBy(server.url, link);
  const token = (await browser('POST', '/tokens', { name: 'test' })).body.secret;
  return { id: user.id, browser, token, script: server.api(token) };
}

/** Tokens by role, for the first admin of a new console and a person in each role. Quicker than `tokenFor`. */
export async function firstTokens(server, ...roles) {
  const admin = await joinBy(server.url, await firstAdminLink(server), 'admin@example.com');
  const tokens = { admin: (await admin('POST', '/tokens', { name: 'test' })).body.secret };
  for (const role of roles)
    tokens[role] = (await addPerson(server, admin, `${role}@example.com`, role)).token;
  return tokens;
}
