export { NotFound as default } from '@/components/shell/not-found';

export const metadata = { title: 'Not found' };
