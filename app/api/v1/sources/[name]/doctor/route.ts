import { runDoctor } from '@/core/doctor/run-doctor';
import { route } from '@/server/http/route';

export const GET = route(runDoctor);
