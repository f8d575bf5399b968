import type { ReactNode } from 'react';
import { Prose } from './prose';

export function Sentences({ sentences }: { sentences: string[] }): ReactNode {
  return (
    <ul className="flex list-disc flex-col gap-1 pl-4 wrap-anywhere marker:text-line-strong">
      {sentences.map((sentence) => (
        <li key={sentence}>
          <Prose>{sentence}</Prose>
        </li>
      ))}
    </ul>
  );
}
