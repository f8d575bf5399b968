export { Welcome as default } from '@/components/access/welcome';

export const metadata = { title: 'Welcome' };
