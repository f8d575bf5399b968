export { AlertsScreen as default } from '@/components/alerts/alerts-screen';

export const metadata = { title: 'Alerts' };
