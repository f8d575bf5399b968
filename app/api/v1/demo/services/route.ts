import { listDemoServices } from '@/server/demo/actions';
import { route } from '@/server/http/route';

export const GET = route(listDemoServices);
