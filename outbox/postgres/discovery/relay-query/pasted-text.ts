import { valueOf } from '@/outbox/postgres/discovery/conditions';
import { type ScanToken, tokensOf } from '@/outbox/postgres/parser';
import {
  templateMarks,
  type TemplateName,
  variableIn,
  withNamesQuoted,
  withoutQuotesInMarks,
} from './template-marks';

export interface Parameter {
  /** As `--param` names it: its own name, or else its number. */
  name: string;
  /** As the statement writes it. */
  written: string;
  /** The string that it stands in, such as `%s seconds`. */
  within?: string;
}

export interface PastedStatement {
  /** Without comments, and with `$1` for the first of `parameters`, and so on. */
  sql: string;
  parameters: Parameter[];
  /** `"{0}"` in `sql` is the first of these. */
  names: TemplateName[];
  /** It is written over an application's classes and their fields, not over tables and columns. */
  namesEntities: boolean;
}

/** How drivers mark one. `::` is a cast, and `?|` is an operator of jsonb. */
const driverMarks = /[$?](\d+)|(?<!:):(\w+)|@(\w+)|sqlc\.n?arg\((\w+)\)|(?<!@)\?(?![|&])/;
/** Narrower, so that a pattern for LIKE is not taken for a parameter. */
const marksInStrings =
  /[$#]\{((?:[^{}]|\{[^{}]*\})+)\}|(?<=^')(?:%\((\w+)\)[sd]|%[sd](?=[ '])|\{([a-zA-Z_][\w.]*|\d+(?=\} ))\}(?=[ '])|\$([a-zA-Z_]\w*)(?=[ ']))/;
const marks = new RegExp(`(interval\\s+)?(${templateMarks.source}|${driverMarks.source})`, 'gi');
/** Here `'{a}'` is an array or a path. */
const beforeArray = /(?:\b(?:any|all)\s*\(|@>|<@|&&|#>>?|#-|\?[|&])\s*$/i;

/** JPQL and HQL select an entity by its alias. */
const entityQuery = /^\s*select\s+(?:distinct\s+)?(\w+)(?:\.\w+)?\s+from\s+[A-Z][a-z]\w*\s+(?:as\s+)?\1\b/i;
const enumConstant = /'[^']*'|\b(?:\w+\.)*([A-Z]\w*\.[A-Z][A-Z_\d]+)\b/g;

const isComment = ({ tokenName }: ScanToken): boolean => tokenName.endsWith('_COMMENT');
const isString = ({ tokenName }: ScanToken): boolean => tokenName === 'SCONST';

/** Makes SQL of a statement as code or a log writes it. */
export async function readPastedText(pasted: string): Promise<PastedStatement> {
  const namesEntities = entityQuery.test(pasted);
  // The database may hold a constant of an enum by its name, by its number or by any other value.
  const marked = namesEntities
    ? pasted.replace(enumConstant, (whole, constant?: string) => (constant ? `\${${constant}}` : whole))
    : pasted;
  const { text, names } = withNamesQuoted(withoutQuotesInMarks(marked));
  const statement = Buffer.from(text);

  const parameters: Parameter[] = [];
  let unnamed = 0;
  function placeholderFor(written: string, groups: unknown[], within?: string): string {
    const name = variableIn(groups.find((one) => typeof one === 'string') ?? String((unnamed += 1)));
    return `$${parameters.push({ name, written, within })}`;
  }
  const numbered = (code: string): string =>
    code.replace(marks, (_, interval: string | undefined, written: string, ...groups: unknown[]) => {
      const placeholder = placeholderFor(written, groups.slice(0, -2));
      return interval ? ` ${placeholder}::interval ` : ` ${placeholder} `;
    });

  let [sql, copied] = ['', 0];
  for (const token of await tokensOf(statement.toString())) {
    if (!isComment(token) && !isString(token) && !token.text.startsWith('"')) continue;
    const before = statement.toString('utf8', copied, token.start);
    copied = token.end;
    const usesJsonOperator = isString(token) && /\?\s*$/.test(before);
    sql += usesJsonOperator ? `${numbered(before.trimEnd().slice(0, -1))} ? ` : numbered(before);
    const isArray =
      token.text.startsWith("'{") &&
      (beforeArray.test(before) || /^::\w+\[/.test(statement.toString('utf8', copied)));
    const mark = isString(token) && !isArray && marksInStrings.exec(token.text);
    if (!mark) sql += isComment(token) ? ' ' : token.text;
    else {
      const placeholder = placeholderFor(mark[0], mark.slice(1), valueOf(token.text));
      sql = /interval\s*$/i.test(sql)
        ? sql.replace(/interval\s*$/i, `${placeholder}::interval`)
        : sql + placeholder;
    }
  }
  sql += numbered(statement.toString('utf8', copied));
  // Several libraries write the parentheses of a list themselves.
  return { sql: sql.replace(/\bin\s+(\$\d+) /gi, 'in ($1) '), parameters, names, namesEntities };
}
