// Before version 16, PostgreSQL cannot try to parse JSON: one malformed row fails the statement. So patterns check it first.
import { type SQL, sql } from 'drizzle-orm';
import type { Comparison } from '@/contract/filter/filter';
import { decimalNumber } from '@/contract/filter/read-term';
import { meantAsJson } from '@/contract/json-error';
import { limits } from '@/contract/limits';
import type { Table } from '@/outbox/postgres/catalog';
import { allOf, anyOf, textArray } from '@/outbox/postgres/sql';
import { columnBehind, signs } from './conditions';

const { raw } = String;

const tail = '[89ab].';
const utf8InHex = raw`^\\x(?:0[1-9a-f]|[1-7].|(?:c[2-9a-f]|d.)${tail}|(?:e0[ab].|ed[89].|e[1-9a-cef]${tail})${tail}|(?:f0[9ab].|f[1-3]${tail}|f48.)${tail}${tail})*$`;
const jsonStartInHex = raw`^\\x(?:20|0[9ad])*[57]b`;

const [string, value] = ['\x01', '\x02'];
const stringPattern = raw`"(?:[^"\\\x01-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"`;
// A longer exponent would overflow jsonb's numbers.
const numberPattern = raw`-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,4})?`;
const scalarPattern = `${numberPattern}|true|false|null`;
const plainKey = /^[A-Za-z_][\w-]*$/;
const element = `[${string}${value}]`;
const member = `${string}:${element}`;
const innermostPattern = raw`\{(?:${member}(?:,${member})*)?\}|\[(?:${element}(?:,${element})*)?\]`;

const replaced = (text: SQL, pattern: string, by: string): SQL =>
  sql`regexp_replace(${text}, ${pattern}::text, ${by}::text, 'g')`;

/** Each scalar becomes one sign, and then each innermost object or array, until one sign is left or nothing changes. */
function isValidJson(text: SQL): SQL {
  const signsOnly = replaced(replaced(text, stringPattern, string), scalarPattern, value);
  return sql`(${text} !~ ${element}::text and exists (
    with recursive _oc_step(_oc_text, _oc_before, _oc_depth) as (
      select translate(${signsOnly}, ${' \t\r\n'}::text, '') collate "C", 0, 0
      union all
      select ${replaced(sql`_oc_text`, innermostPattern, value)}, length(_oc_text), _oc_depth + 1 from _oc_step
      where length(_oc_text) not in (1, _oc_before) and _oc_depth < ${limits.jsonDepth}::int)
    select from _oc_step where _oc_text = ${value}::text))`;
}

/** For a value of any type. Bytes give null unless they begin like JSON and are UTF-8. */
function textOf(table: Table, expression: SQL): SQL {
  const stored = sql`${expression}::text`;
  if (/^(json|text|character varying)$/.test(columnBehind(table, expression)?.type ?? '')) return stored;
  return sql`(case when pg_typeof(${expression}) <> 'bytea'::regtype then ${stored}
    when ${stored} ~ ${jsonStartInHex}::text and ${stored} ~ ${utf8InHex}::text then convert_from(${stored}::bytea, 'UTF8') end)`;
}

function isParsable(table: Table, expression: SQL): SQL {
  if (/^jsonb?$/.test(columnBehind(table, expression)?.type ?? '')) return sql`true`;
  return sql`(pg_typeof(${expression}) in ('json'::regtype, 'jsonb'::regtype) or ${isValidJson(textOf(table, expression))})`;
}

/** It begins like JSON, and no path can be read in it. */
export function isInvalidJson(table: Table, expression: SQL): SQL {
  if (/^jsonb?$/.test(columnBehind(table, expression)?.type ?? '')) return sql`false`;
  const text = textOf(table, expression);
  return sql`(case when ${text} is null then ${expression}::text ~ ${raw`^\\x7b22`}::text
    when ${text} ~ ${meantAsJson}::text then not ${isParsable(table, expression)} else false end)`;
}

/** json stores an escaped NUL and half of a surrogate pair, but none of its operators can read past one. */
function readable(text: SQL): SQL {
  const keptOrUnreadable = raw`(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..`;
  const withoutNul = sql`replace(${text}, ${raw`\u0000`}::text, ${raw`\ufffd`}::text)`;
  return sql`(case when strpos(${text}, ${raw`\u`}::text) > 0 then ${replaced(withoutNul, keptOrUnreadable, raw`\1`)} else ${text} end)`;
}

/** A quick test of a row's text, which spares most rows the slow check of their JSON. It passes every row that matches. */
function mayMatch(text: SQL, key: string, comparison: Comparison, wanted: string): SQL | undefined {
  if (!plainKey.test(key)) return undefined;
  const afterKey = raw`"${key}"\s*:\s*`;
  const numbers = sql`regexp_matches(${text}, ${`${afterKey}(${numberPattern})`}::text, 'g') _oc_number`;
  const asNumber = decimalNumber.test(wanted)
    ? sql`exists (select from ${numbers} where _oc_number[1]::numeric ${signs[comparison]} ${wanted}::text::numeric)`
    : undefined;
  if (comparison !== '=') return asNumber;
  if (!/^[\w.: -]+$/.test(wanted)) return undefined;
  // An escape can spell a string in another way, and an exponent a whole number.
  const otherSpelling = raw`${afterKey}(?:"[^"]*\\u|-?[0-9.]+[eE])`;
  return anyOf(
    sql`strpos(${text}, ${wanted}::text) > 0`,
    sql`${text} ~ ${otherSpelling}::text`,
    /^-?[1-9]\d*$/.test(wanted) ? undefined : asNumber,
  );
}

/** The value at a path as jsonb, in a column of any type. Null where the row holds no valid JSON, or no such key. */
function jsonAt(table: Table, expression: SQL, path: string[], quickTest?: SQL): SQL {
  const type = columnBehind(table, expression)?.type;
  if (type === 'jsonb') return sql`(${expression} #> ${textArray(path)})`;
  const text = textOf(table, expression);
  const worthParsing = allOf(
    sql`${text} ~ ${meantAsJson}::text`,
    ...path.filter((key) => plainKey.test(key)).map((key) => sql`strpos(${text}, ${`"${key}"`}::text) > 0`),
    type === 'json' ? undefined : quickTest,
    isParsable(table, expression),
  );
  return sql`(case when ${worthParsing} then (${readable(text)}::json #> ${textArray(path)})::jsonb end)`;
}

/** Only a scalar matches: the text of an object would take in its masked keys. */
export function hasValueAt(
  table: Table,
  expression: SQL,
  path: string[],
  comparison: Comparison,
  wanted: string,
): SQL {
  const found = jsonAt(
    table,
    expression,
    path,
    mayMatch(textOf(table, expression), path.at(-1) ?? '', comparison, wanted),
  );
  const json = (text: string): SQL => sql`${text}::text::jsonb`;
  const number = decimalNumber.test(wanted) ? sql`to_jsonb(${wanted}::text::numeric)` : undefined;
  if (comparison !== '=' && number)
    return sql`(${found} ${signs[comparison]} ${number} and jsonb_typeof(${found}) = 'number')`;
  const literal = /^(true|false|null)$/.test(wanted) ? json(wanted) : number;
  const text = json(JSON.stringify(wanted));
  return literal ? sql`${found} in (${text}, ${literal})` : sql`${found} = ${text}`;
}

export function matchesAt(table: Table, expression: SQL, path: string[], pattern: string): SQL {
  return sql`${jsonAt(table, expression, path)}::text ~* ${pattern}::text`;
}
