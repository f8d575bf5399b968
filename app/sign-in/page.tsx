export { SignIn as default } from '@/components/access/sign-in';

export const metadata = { title: 'Sign in' };
