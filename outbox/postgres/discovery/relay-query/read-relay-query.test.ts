import { expect, test } from 'vitest';
import { sqlOf } from './formulas';
import { readRelayQuery } from './read-relay-query';

const read = async (text, values = {}) => sqlOf((await readRelayQuery({ text, values })).node);
const plain = "select id from outbox where state = 'new' and tries < 3 limit 9";
const [head, condition] = ['select id from outbox', "where state = 'new' and tries < 3"];
const marked = (state, tries) => `${head} where state = ${state} and tries < ${tries} limit 9`;

test.each([
  ['strings side by side', `run(\n "${head} "  # oldest first\n "${condition} limit 9",\n ("a", size))`],
  ['strings with mixed quotes and prefixes', `'${head} ' f"${condition} " \\\n r'limit 9'`],
  ['a with block around it', `with pool.begin() as tx:\n  # Select what is due\n  tx.run("${plain}")`],
  ['a docstring before it', `"""Select a batch from the table."""\nrun("${plain}")`],
  [
    'an annotation',
    `@Query(value = "${head} "\n + "${condition} limit 9", name = "a")\nList<A> f(@P("b") B b);`,
  ],
  ['a comment between strings', `/** Select rows. */ "${head} " + // it's due\n "${condition} limit 9";`],
  [
    'dots and escaped quotes',
    `$db->all('${head} ' . 'where state = \\'new\\' and tries < 3 limit 9', ['a' => 1]);`,
  ],
  ['appended strings', `sql = "${head}";\nsql += " ${condition}";\nsql += " limit 9";`],
  ['a string builder', `new StringBuilder("${head} ")\n.append("${condition} ");\nsb.append("limit 9");`],
  ['a list of lines', `["${head}", "${condition}", "limit 9"].join(" ")`],
  ['margins', `sql"""|${head}\n  |${condition}\n  |limit 9""".stripMargin`],
  ['a raw string', `query!(r#"select "id" from outbox ${condition} limit 9"#, "a")`],
  ['a verbatim string', `Query(@"select ""id"" from ""outbox"" ${condition} limit 9", "a")`],
  ['continued lines', `"\\\n${head} \\\n ${condition}\\n limit 9"`],
  ['a comment that ends at an escaped line break', `"${head} -- due\\n${condition} limit 9"`],
  ['quotes inside that are not escaped', `"select "id" from "outbox" ${condition} limit 9"`],
  ['a copy that starts inside the first string', `${head} " +\n "${condition} limit 9";`],
  ['a copy that starts inside a template', `${plain}\`, size)`],
  ['a copy of the inside of a string', plain.replaceAll("'", "\\'")],
  ['another statement first', `run("update outbox set state = 'new' where stale");\nrun("${plain}")`],
  ['a here document', `rows = run(<<~SQL, size)\n  ${plain}\nSQL\nrows.each { |row| puts "a" }`],
  ['a function', `create function f() returns setof int as $body$ ${plain} $body$ language sql;`],
  ['a loop', `begin for one in ${plain} loop perform send(one); end loop; end`],
  ['procedural code after it', `${plain};\nif not found then return; end if;`],
  ['XML', `<select id="due">${head} where state = 'new' <![CDATA[ and ]]> tries &lt; 3 limit 9</select>`],
  ['a fenced block', `\`\`\`sql\n${plain}\n\`\`\``],
  ['a BOM and CRLF', `\uFEFF"${head} " +\r\n"${condition} limit 9"\r\n`],
  ['a log that goes on', `10:01:02 DEBUG ${plain}\n2031-01-02 10:01:03 INFO it's done`],
  ['a log with the caller', `Load (1ms) ${plain}\n  ↳ app/relay.rb:3:in 'poll'`],
  ["Django's log", `(0.001) ${plain}; args=('new', 3); alias=default`],
  ["TypeORM's log", `query: ${marked('$1', '$2')} -- PARAMETERS: ["new",3]`],
  ["Prisma's log", `Query: ${marked('$1', '$2')}\nParams: ["new",3]\nDuration: 1ms`],
  ["Ecto's log", `QUERY OK db=1ms\n${marked('$1', '$2')} [:new, 3, ~U[2031-01-02 10:00:00Z]]`],
  ["MyBatis's log", `==>  Preparing: ${marked('?', '?')}\nDEBUG ==> Parameters: new(String), 3(Integer)`],
  [
    "Hibernate's log",
    `${marked('?', '?')}\nTRACE binding parameter (1:VARCHAR) <- [new]\nTRACE binding parameter [2] as [INTEGER] - [3]`,
  ],
  ["SQLAlchemy's log, by name", `${marked('%(a)s', '%(b)s')}\nINFO [generated in 0.1s] {'a': 'new', 'b': 3}`],
  ["SQLAlchemy's log, by number", `${marked('$1', '$2')}\nINFO [cached since 2s ago] ('new', 3)`],
  [
    "Entity Framework's log",
    `Executed DbCommand [Parameters=[@a='new', @b='3'], CommandType='Text']\n${marked('@a', '@b')}`,
  ],
])('a statement is read from %s', async (_, text) => {
  expect(await read(text)).toBe(await read(plain));
});

test.each([
  [
    `"${head} where state = '" + Kind.NEW.name() + "' and tries < " + most + " limit 9"`,
    ['Kind.NEW', 'most'],
  ],
  [
    `"${head} where state = '" . self::FRESH . "' and tries < $this->most limit 9"`,
    ['self.FRESH', 'this.most'],
  ],
  [marked(':#{#kind.name()}', '?#{most}'), ['kind', 'most']],
  [`f"${marked("'{Kind.NEW.value}'", '{limits["most"]}')}"`, ['Kind.NEW.value', 'limits']],
  [marked("'$kind'", '{{ .Arg .Most }}'), ['kind', 'Most']],
  [marked('\\(bind: kind)', '{}'), ['kind', '1']],
  [marked('%L', '%v'), ['1', '2']],
])('the marks in %s are parameters', async (text, [state, tries]) => {
  expect(await read(text, { [state]: 'new', [tries]: '3' })).toBe(await read(plain));
});

test('an array or a path between braces is no parameter', async () => {
  const text = `${head} where state = any('{new}') and payload #>> '{kind}' = 'a' and tags <> '{}'`;
  expect((await readRelayQuery({ text, values: {} })).parameters).toEqual([]);
});

test('a list needs no parentheses', async () => {
  expect(await read(`${head} where state in :states`, { states: 'a,b' })).toContain("IN ('a', 'b')");
});

test.each([
  [`sql = "${head} ${condition}"\nif (one) sql += " and shard = 1"`, 'and shard = 1'],
  [`"${head} ${condition} " + filter`, '${filter}'],
  [`<select id="a">${head} ${condition} <if test="one">and shard = 1</if></select>`, 'and shard = 1'],
])('SQL that %s may add is named', async (text, clause) => {
  const { node, spliced } = await readRelayQuery({ text, values: {} });
  expect([sqlOf(node), spliced]).toEqual([await read(`${head} ${condition}`), [clause]]);
});

test("a query builder's calls are refused, with what to paste", async () => {
  await expect(read("db.select().from(outbox).where(eq(outbox.state, 'new'))")).rejects.toThrow(
    'from its log',
  );
});
