import { getForecast } from '@/core/retention/get-forecast';
import { route } from '@/server/http/route';

export const GET = route(getForecast);
