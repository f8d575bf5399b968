import { getStoreStatus, storeStatusOf } from '@/core/store/get-store-status';
import { route } from '@/server/http/route';

export const GET = route(getStoreStatus, { withoutStore: storeStatusOf });
