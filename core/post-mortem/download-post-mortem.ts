import { postMortemEndpoints } from '@/contract/api/post-mortem';
import { defineAction } from '@/core/action';
import { postMortemMarkdown } from './post-mortem-markdown';
import { readPostMortem } from './read-post-mortem';

export const downloadPostMortem = defineAction(
  postMortemEndpoints.downloadPostMortem,
  async (context, input) => {
    const report = await readPostMortem(context, input);
    return {
      filename: `post-mortem-${report.from.slice(0, 10)}.md`,
      contentType: 'text/markdown; charset=utf-8',
      chunks: [postMortemMarkdown(report, context.publicUrl)],
    };
  },
);
