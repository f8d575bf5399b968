export { PostMortemScreen as default } from '@/components/post-mortem/post-mortem-screen';

export const metadata = { title: 'Post-mortem' };
