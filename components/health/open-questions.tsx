import type { ReactNode } from 'react';
import { Prose } from '@/components/ui/prose';
import type { OpenQuestion } from '@/contract/open-question';

const subjectLabels = { backlog: 'the backlog', dead: 'the dead count', ages: 'the ages' };
const listFormat = new Intl.ListFormat('en-GB');

export function OpenQuestions({ questions }: { questions: OpenQuestion[] }): ReactNode {
  return (
    <ol className="flex list-decimal flex-col gap-1 pl-5 wrap-anywhere">
      {questions.map(({ question, affects }) => (
        <li key={question}>
          <Prose>{question}</Prose>{' '}
          {affects.length > 0 && (
            <span className="text-muted">
              Affects {listFormat.format(affects.map((one) => subjectLabels[one]))}.
            </span>
          )}
        </li>
      ))}
    </ol>
  );
}
