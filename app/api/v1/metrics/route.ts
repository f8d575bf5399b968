import { getMetrics, storeMetrics } from '@/core/metrics/get-metrics';
import { route } from '@/server/http/route';

export const GET = route(getMetrics, { withoutStore: storeMetrics });
