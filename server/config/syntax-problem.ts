import { type Document, type ErrorCode, visit } from 'yaml';
import type { LocatedProblem } from './config-problems';

const quoteIt = 'put the value in single quotes';

const remedies: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: `a backslash is special between double quotes; ${quoteIt}`,
  BLOCK_AS_IMPLICIT_KEY: `check the indentation of this line and the next; if the value holds a colon and a space, ${quoteIt}`,
  DUPLICATE_KEY: 'this setting is given twice',
  MULTILINE_IMPLICIT_KEY: 'expected `name: value`, with a plain space (not a no-break space) after the colon',
  MULTIPLE_DOCS: 'a second document starts here; remove the ---',
  TAB_AS_INDENT: 'indent with spaces, not tabs',
  TAG_RESOLVE_FAILED: `a value cannot start with !; ${quoteIt}`,
};

/** The first YAML error, or alias without an anchor. The message never quotes the text, which may hold a secret. */
export function syntaxProblem(document: Document, text: string): LocatedProblem | undefined {
  // Warnings count as errors: an unknown tag is only a warning, but it drops the first word of the value.
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const [offset] = error.pos;
    const remedy = text.startsWith('${', offset - 1)
      ? `between { } or [ ], a reference needs quotes: '\${NAME}'`
      : (remedies[error.code] ?? error.message.split(': ')[0]);
    return { offset, message: `this is not valid YAML: ${remedy}` };
  }
  let problem: LocatedProblem | undefined;
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      problem ??= {
        offset: alias.range?.[0] ?? 0,
        message: `no anchor has this name; if the * is part of the value, ${quoteIt}`,
      };
    },
  });
  return problem;
}
