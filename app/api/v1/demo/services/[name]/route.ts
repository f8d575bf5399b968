import { switchDemoService } from '@/server/demo/actions';
import { route } from '@/server/http/route';

export const POST = route(switchDemoService);
