import { resumeOperation } from '@/core/operations/decisions/resume-operation';
import { route } from '@/server/http/route';

export const POST = route(resumeOperation);
