import { postMortemEndpoints } from '@/contract/api/post-mortem';
import { defineAction } from '@/core/action';
import { readPostMortem } from './read-post-mortem';

export const getPostMortem = defineAction(postMortemEndpoints.getPostMortem, readPostMortem);
