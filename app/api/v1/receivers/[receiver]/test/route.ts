import { testReceiver } from '@/core/alerts/test-receiver';
import { route } from '@/server/http/route';

export const POST = route(testReceiver);
