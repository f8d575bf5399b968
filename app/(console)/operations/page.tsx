export { OperationsScreen as default } from '@/components/operations/operations-screen';

export const metadata = { title: 'Operations' };
