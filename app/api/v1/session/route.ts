import { route } from '@/server/http/route';
import { getSession, signIn, signOut } from '@/server/sign-in/actions';

export const GET = route(getSession);
export const POST = route(signIn);
export const DELETE = route(signOut);
