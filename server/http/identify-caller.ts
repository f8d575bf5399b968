import { ConsoleError } from '@/contract/errors';
import { identifyToken, identifyUser } from '@/core/access/identify';
import type { Actor, Context } from '@/core/context';
import { sessionUserId } from '@/server/sign-in/sessions';

/** A page on another site can make a browser send our cookie, but cannot forge these headers. */
function refuseCrossSite({ method, headers }: Request, publicUrl: string): void {
  if (method === 'GET' || method === 'HEAD') return;
  const origin = headers.get('origin');
  const ownOrigins = [
    new URL(publicUrl).origin,
    `http://${headers.get('host')}`,
    `https://${headers.get('host')}`,
  ];
  const sameOrigin = origin === null ? !headers.has('cookie') : ownOrigins.includes(origin);
  if (!sameOrigin) {
    throw new ConsoleError(
      'forbidden',
      "A change must come from the console's own pages, or carry a token. Behind a proxy, set `publicUrl`.",
    );
  }
}

export async function identifyCaller(context: Context, request: Request): Promise<Actor> {
  const token = /^Bearer\s+(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  if (token) return identifyToken(context, token);
  refuseCrossSite(request, context.publicUrl);
  const userId = await sessionUserId(context, request.headers);
  return userId ? identifyUser(context, userId) : { type: 'nobody' };
}
