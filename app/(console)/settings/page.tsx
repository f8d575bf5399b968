export { SettingsScreen as default } from '@/components/settings/settings-screen';

export const metadata = { title: 'Settings' };
