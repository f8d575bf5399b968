export { FindScreen as default } from '@/components/find/find-screen';

export const metadata = { title: 'Find a message' };
