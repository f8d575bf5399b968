import { Archive, Bell, FileClock, Gauge, ListChecks, ScrollText, Settings } from 'lucide-react';

/** A phone's bar has room for six. The Alerts screen links to the one that is left out. */
export const screens = [
  { href: '/', label: 'Overview', icon: Gauge },
  { href: '/operations', label: 'Operations', icon: ListChecks },
  { href: '/alerts', label: 'Alerts', icon: Bell },
  { href: '/post-mortem', label: 'Post-mortem', icon: FileClock, isLeftOutOfBar: true },
  { href: '/retention', label: 'Retention', icon: Archive },
  { href: '/audit', label: 'Audit', icon: ScrollText },
  { href: '/settings', label: 'Settings', icon: Settings },
];

export function isWithin(pathname: string, href: string): boolean {
  return pathname === href || pathname.startsWith(`${href}/`);
}
