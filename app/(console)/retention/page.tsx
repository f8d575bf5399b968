export { RetentionScreen as default } from '@/components/retention/retention-screen';

export const metadata = { title: 'Retention' };
