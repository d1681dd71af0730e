import { describe, expect, test } from "vitest"
import { codesOf, project } from "../support/memory.ts"

const set = (key, value) => ({ op: "set", key: key.split("/"), value })
const setJson = (key, json) => ({ op: "set", key: key.split("/"), json })
const unset = (key) => ({ op: "unset", key: key.split("/") })

async function edited(file, text, operations) {
  const { edit, files } = project({ [file]: text })
  const result = await edit(...operations.map((operation) => ({ ...operation, file })))
  return { ...result, after: files()[file] }
}

/** Each row holds as it is, and with CRLF and a BOM. */
const changes = (file, rows: Array<[string, string, Array<object>, string]>) =>
  describe(file, () => {
    test.each(rows)("%s", async (_, before, operations, after) => {
      const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`
      const result = await edited(file, before, operations)
      expect([codesOf(result), result.after]).toEqual([[], after])
      if (before.includes("\n")) expect((await edited(file, windows(before), operations)).after).toBe(windows(after))
    })
  })

changes("a.jsonc", [
  ["tells long integers apart", '{"a":9007199254740992}', [setJson("a", "9007199254740993")], '{"a":9007199254740993}'],
  ["takes a new order of keys", '{"a":{"x":1,"y":2}}', [setJson("a", '{"y":2,"x":1}')], '{"a":{"y":2,"x":1}}'],
  ["starts a file that holds no value", "// c\n", [set("a", "b")], '// c\n{\n  "a": "b"\n}\n'],
  [
    "leaves no space at a line's end",
    '{\n  "a": 1, "b": 2,\n  "c": 3\n}\n',
    [unset("b")],
    '{\n  "a": 1,\n  "c": 3\n}\n'
  ],
  [
    "keeps the digits of a number, and a string as it is",
    '{"a":1,"b":"x"}',
    [setJson("a", "1.10"), set("b", "3.10")],
    '{"a":1.10,"b":"3.10"}'
  ],
  [
    "takes false, 0 and an empty string as values",
    '{"a":1,"b":1,"c":"x"}',
    [set("a", false), setJson("b", "0"), { ...set("c", ""), json: "" }],
    '{"a":false,"b":0,"c":""}'
  ],
  ["takes a list that came as value", '{ "a": 1 }', [{ ...set("b", [1, "x"]), json: "" }], '{ "a": 1, "b": [1, "x"] }'],
  [
    "leaves a comment with its line",
    '{\n\t"a": 1 // one\n}\n',
    [set("b", "x")],
    '{\n\t"a": 1, // one\n\t"b": "x"\n}\n'
  ],
  ["keeps a trailing comma", '{\n  "a": 1,\n}\n', [set("b", "x")], '{\n  "a": 1,\n  "b": "x",\n}\n'],
  [
    "makes a shared parent once",
    '{\n  "a": 1\n}\n',
    [set("p/x", "1"), set("p/y.z/-", "2")],
    '{\n  "a": 1,\n  "p": {\n    "x": "1",\n    "y.z": ["2"]\n  }\n}\n'
  ],
  [
    "adds in order",
    '{\n  // b\n  "b": 1,\n  "d": 1,\n  "f": 1\n}',
    [set("e", ""), set("a", "")],
    '{\n  "a": "",\n  // b\n  "b": 1,\n  "d": 1,\n  "e": "",\n  "f": 1\n}'
  ],
  ["fills an empty map", '{\n  "a": {}\n}\n', [set("a/b", "c")], '{\n  "a": {\n    "b": "c"\n  }\n}\n'],
  [
    "means indices as they were",
    '{"a":[0,1,2,3]}',
    [unset("a/0"), unset("a/3"), setJson("a/1", "9"), set("a/-", "x")],
    '{"a":[9,2,"x"]}'
  ],
  [
    "removes the last two",
    '{\n  "a": 1, // one\n  "b": 2,\n  "c": 3 // three\n}\n',
    [unset("b"), unset("c")],
    '{\n  "a": 1 // one\n}\n'
  ],
  ["replaces the only member", '{\n  "a": 1\n}\n', [unset("a"), set("b", "x")], '{\n  "b": "x"\n}\n'],
  ["counts the same change once", '{"a":1}', [set("b", "x"), set("b", "x")], '{"a":1,"b":"x"}']
])

changes("a.yml", [
  [
    "keeps quotes and comments",
    "a: 'x' # c\nb: \"x\"\nc: x\n",
    [set("a", "it's"), set("b", "y"), set("c", "z")],
    "a: 'it''s' # c\nb: \"y\"\nc: z\n"
  ],
  [
    "quotes what YAML 1.1 misreads",
    "a: x\nb: x\nc: [x]\n",
    [set("a", "no"), set("b", "1:30"), set("c/-", "a, b"), set("on", "~")],
    'a: "no"\nb: "1:30"\nc: [x, "a, b"]\n"on": "~"\n'
  ],
  [
    "keeps a block scalar",
    "a: | # c\n    x\n\nb: 1\n",
    [set("a", "one\ntwo\n")],
    "a: | # c\n    one\n    two\n\nb: 1\n"
  ],
  [
    "fills a blank key",
    "a: # c\nb:\n    c: 1",
    [set("a/x", "1"), set("b/d", "e")],
    'a: # c\n    x: "1"\nb:\n    c: 1\n    d: e'
  ],
  [
    "adds to a list as it is indented",
    "a:\n- x: 1\n",
    [setJson("a/-", '{"x":2,"y":[1]}'), set("a/0/z", "w")],
    'a:\n- x: 1\n  z: w\n- x: 2\n  "y":\n  - 1\n'
  ],
  [
    "overrides an inherited key",
    "a: &a\n  x: 1\nb:\n  <<: *a\n",
    [setJson("b/x", "2")],
    "a: &a\n  x: 1\nb:\n  <<: *a\n  x: 2\n"
  ],
  ["removes the key after a dash", "- a: 1\n  b: 2\n", [unset("0/a")], "- b: 2\n"],
  ["empties a block", "a: # c\n- 1\nb: 1\n", [unset("a/0")], "a: [] # c\nb: 1\n"],
  ["finds the one document with the key", "a: x\n---\nb: x\n", [set("b", "z")], "a: x\n---\nb: z\n"],
  ["starts an empty file", "# c\n", [set("a/b", "c")], "# c\na:\n  b: c\n"]
])

changes("b.yml", [
  ["quotes a string that YAML 1.1 took for a boolean", "a: yes\n", [setJson("a", '"yes"')], 'a: "yes"\n'],
  ["writes an exponent as YAML 1.1 needs it", "a: 1\n", [setJson("a", "1e-4")], "a: 1.0e-4\n"],
  ["keeps the comments of a map that is emptied", "a:\n  # c\n  b: 1\nd: 1\n", [unset("a/b")], "a: {}\n  # c\nd: 1\n"],
  [
    "ends a new block that keeps its last line break",
    "a: 1\nb: |-\n  z",
    [set("b", "x\ny\n")],
    "a: 1\nb: |\n  x\n  y\n"
  ],
  ["ends a block that becomes the last value", "a: |\n  x\nb: 2", [unset("b")], "a: |\n  x\n"],
  ["leaves a last block unended", "a: 1\nb: |\n  x", [setJson("a", "2")], "a: 2\nb: |\n  x"],
  ["empties a map at an unended last line", "a:\n  b: 1", [unset("a/b")], "a: {}"]
])

changes("a.toml", [
  ["makes an integer a float", "a = 1\nb = [2.0]\n", [setJson("a", "1.0"), setJson("b", "[2]")], "a = 1.0\nb = [2]\n"],
  [
    "keeps quotes and comments",
    'a = \'x\' # c\nb = """\nx"""\n',
    [set("a", "c:\\d"), set("b", '"\n')],
    'a = \'c:\\d\' # c\nb = """\n\\"\n"""\n'
  ],
  [
    "adds to a section, an inline table and a dotted key",
    "[a]\nx = { y = 1 }\nd.e = 1\n\n[b]\n",
    [set("a/x/z", "1"), setJson("a/d/f", "2.0"), set("b/k.l", "m")],
    '[a]\nx = { y = 1, z = "1" }\nd.e = 1\nd.f = 2.0\n\n[b]\n"k.l" = "m"\n'
  ],
  [
    "makes a section beside its kin",
    "[tool.a]\nx = 1\n\n[z]\n",
    [setJson("tool/b/c/d", "1")],
    "[tool.a]\nx = 1\n\n[tool.b.c]\nd = 1\n\n[z]\n"
  ],
  ["adds a key above the sections", "# head\n\n[a]\n", [set("k", "v")], '# head\n\nk = "v"\n\n[a]\n'],
  [
    "adds to an array of tables",
    "[[a]]\nx = 1\n\n[b]\n",
    [setJson("a/-", '{"x":2}')],
    "[[a]]\nx = 1\n\n[[a]]\nx = 2\n\n[b]\n"
  ],
  ["removes a table with all its sections", "[a]\nx = 1\n\n[b]\n\n[a.c]\ny = 1\n", [unset("a")], "[b]\n"],
  [
    "replaces a list in its layout",
    'a = [\n    "x",\n]\n',
    [setJson("a", '["y","z"]')],
    'a = [\n    "y",\n    "z",\n]\n'
  ]
])

test.each([
  ["a dotted string", "a.json", '{"a":{"b":1}}', [{ op: "unset", key: "a.b" }], "list of names"],
  ["a string for a boolean", "a.json", '{"a":true}', [set("a", "false")], 'json: "false"'],
  ["a string for a number", "a.yml", "a: 3.9\n", [set("a", "3.10")], String.raw`json: "\"3.10\""`],
  ["a string for an old boolean", "a.yml", "a: yes\n", [set("a", "no")], 'json: "false"'],
  ["both value and json", "a.json", "{}", [{ ...set("a", "x"), json: "1" }], "either value or json"],
  [
    "value beside an object of empty things",
    "a.json",
    "{}",
    [{ ...set("a", "x"), json: { b: false } }],
    "either value"
  ],
  ["an integer past 64 bits in TOML", "a.toml", "a = 1\n", [setJson("a", "9223372036854775808")], "64 bits"],
  ["json that is none", "a.json", "{}", [setJson("a", "x")], "not valid JSON"],
  ["a missing key", "a.toml", "strict = 1\n", [unset("strikt")], 'Did you mean ["strict"]'],
  ["an index past the end", "a.json", "[1]", [set("1", "x")], '"-" adds'],
  ["a path through a scalar", "a.json", '{"a":null}', [set("a/b", "x")], "single value"],
  ["a path through an alias", "a.yml", "a: &a\n  x: y\nb: *a\n", [set("b/x", "z")], "alias *a"],
  ["a path through a merged map", "a.yml", "a: &a\n  e: {x: 1}\nb:\n  <<: *a\n", [set("b/e/y", "z")], "comes from <<"],
  ["a value that aliases repeat", "a.yml", "a: &a\n  x: y\nb: *a\n", [set("a/x", "z")], "every place that says *a"],
  ["a key in two documents", "a.yml", "a: x\n---\na: x\n", [set("a", "z")], "several have"],
  ["a key that stands twice", "a.json", '{"a":"x","a":"y"}', [set("a", "z")], "stands twice"],
  ["a key inside another that changes", "a.json", '{"a":{}}', [unset("a"), set("a/b", "z")], "OVERLAPPING_EDITS"],
  ["null in TOML", "a.toml", "a = 1\n", [setJson("a", "null")], "no null"],
  ["a file that does not parse", "a.json", '{\n"a":}', [set("a", "z")], "at line 2"],
  ["another kind of file", "a.ini", "a = 1\n", [set("a", "z")], "not that of JSON"]
])("refuses %s", async (_, file, before, operations, words) => {
  const { success, text, after } = await edited(file, before, operations)
  expect([success, after]).toEqual([false, before])
  expect(text).toContain(words)
})

test("over globs, unset counts and changes only the files that have the key", async () => {
  const { edit, files } = project({ "a/p.json": '{"x":1,"y":1}', "b/p.json": '{"y":1}' })
  const everywhere = { ...unset("x"), include: ["p.json"] }
  expect(codesOf(await edit({ ...everywhere, expected_count: 2 }))).toEqual(["COUNT_MISMATCH"])
  expect(codesOf(await edit({ ...everywhere, expected_count: 1 }))).toEqual([])
  expect(files()).toEqual({ "a/p.json": '{"y":1}', "b/p.json": '{"y":1}' })
})

test("a key mixes with other edits of its file, and one that is so already says so", async () => {
  const operations = [set("a", "z"), { op: "substitute", old: "old", new: "new" }, set("b", "x")]
  const result = await edited("a.yml", "a: x # old\nb: x\n", operations)
  expect([codesOf(result), result.after]).toEqual([["NO_CHANGE"], "a: z # new\nb: x\n"])
})

test("a string is not put under a YAML tag of another type", async () => {
  const text = "a: !!float 1.5\nb: !!int oops\nc: !Ref x\n"
  expect(codesOf(await edited("a.yml", text, [set("a", "x")]))).toEqual(["INVALID_ARGUMENT"])
  const { after } = await edited("a.yml", text, [setJson("a", "2.5"), set("c", "z")])
  expect(after).toBe("a: !!float 2.5\nb: !!int oops\nc: !Ref z\n")
})
