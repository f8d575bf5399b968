import { signInToDemo } from '@/server/sign-in/actions';
import { route } from '@/server/http/route';

export const POST = route(signInToDemo);
