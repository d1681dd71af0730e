// Of a large file only an excerpt is parsed. Its edits must be those that the whole file would get.
import { expect, test } from "vitest"
import { editKeys } from "../../src/data/edit-keys.ts"
import { excerptOf } from "../../src/data/excerpt.ts"
import { spansOfWhole } from "../../src/data/gaps.ts"
import { json } from "../../src/data/json.ts"
import { toml } from "../../src/data/toml.ts"
import { parseValue } from "../../src/data/value.ts"
import { yaml } from "../../src/data/yaml.ts"
import { LIMITS } from "../../src/model/limits.ts"
import { finishSteps } from "../../src/model/steps.ts"
import { parseToml } from "../../src/node/parsers/toml.ts"
import { codesOf, project } from "../support/memory.ts"

const rows = (count, row) => Array.from({ length: count }, (_, at) => row(at, String(at).padStart(2, "0"))).join("")
const LONG = "x".repeat(5000)

const JSON_TEXT = `// head\n{${rows(14, (n, nn) => `\n  // c\n  "k${nn}": [${rows(n, () => "0, ")}0], /* , */`)}\n  "z": "${LONG}",\n}`

const YAML_TEXT = [
  `%YAML 1.1\n---\nbase: &b\n${rows(14, (n, nn) => `  k${nn}: ${n}\n`)}? long\n: x: 1\nl:\n`,
  rows(14, (n) => `- n: |\n    a: b\n    - c\n  # c\n  "q ${n}": "x\n    y"\n  f: [a, {b, c: [1, 2, 3]}, e: 2, 4]\n`),
  `- <<: *b\n  s:\n  - - 1\n    - 2\n  -\n  - !t x\nblock: |\n${rows(600, (n) => `  line ${n}\n`)}b: "${LONG}"\n...\n`,
  rows(6, (n) => `---\nd${n}: [${rows(n * 3, (at) => `${at}, `)}0]\nd: 1\n---\n# blank\n`)
].join("")

const TOML_TEXT = [
  rows(14, (n, nn) => `k${nn} = ${n}\n`),
  rows(14, (n) => `dot.k${n} = "x"\n`),
  rows(
    14,
    (n) =>
      `\n# about\n[[l]]\n"q\\u0041.x" = """\n[no]\n""""\nw = [\n${rows(n, (at) => `  { a = ${at}, e = [[1], []] }, # c\n`)}]\n` +
      `[l.meta]\na = 1979-05-27 07:32:00.5\n${rows(n % 4, () => "[[l.files]]\nz = 1.5\n")}`
  ),
  `[other]\nlong = "${LONG}"\n[l.late]\nx = 1\n[end]`
].join("")

const VALUES = [undefined, '"v"', '"1"', '""', "[0, 0]", '{"a": 1}']

test.each([
  ["JSON", json, JSON_TEXT, ["k10", "k10x", "k01", "k13/10", "k13/-", "k13/99", "k1O", "z", "zz"]],
  [
    "YAML",
    yaml,
    YAML_TEXT,
    ["l", "l/11", "l/11/q 11", "l/11/f/1/c/1", "l/14/k10", "l/-", "base/k10", "b", "d4/10", "d"]
  ],
  [
    "TOML",
    toml,
    TOML_TEXT,
    ["k10x", "dot/k11", "dot", "l", "l/11", "l/11/w/9/a", "l/11/files/-", "l/13/late/x", "l/99", "end/a"]
  ]
])("an excerpt of %s is edited as the whole is", (_, format, lf, keys) => {
  for (const [at, key] of keys.entries()) {
    const text = at % 2 === 0 ? lf : lf.replaceAll("\n", "\r\n")
    for (const typed of VALUES) {
      const value = typed === undefined ? undefined : parseValue(typed)
      const changes = [{ origin: { op: 0 }, key: key.split("/"), value, isPlain: true }]
      const outcome = (excerpt) => {
        const edited = finishSteps(editKeys(format, excerpt, changes))
        return {
          text: spansOfWhole(text, edited).reduceRight(
            (whole, span) => whole.slice(0, span.start) + span.text + whole.slice(span.end),
            text
          ),
          effective: edited.effective.length,
          problems: edited.problems.map(({ problem }) => [problem.message, problem.hint])
        }
      }
      const excerpt = finishSteps(excerptOf(format, text, changes))
      expect(excerpt.gaps).not.toEqual([])
      expect(outcome(excerpt), `${key} = ${typed}`).toEqual(outcome({ text, gaps: [] }))
    }
  }
})

const LARGE = {
  "a.json": `{"d": [${rows(9000, (n) => `{"id": ${n}},`)}0]}`,
  "a.yaml": `d:\n${rows(9000, (n) => `  - id: ${n}\n`)}`,
  "a.toml": rows(9000, (n) => `[[d]]\nid = ${n}\n`)
}

test.each([
  ["a.json", json],
  ["a.yaml", yaml],
  ["a.toml", toml]
])("in a large %s, little is parsed and one value changes", async (file, format) => {
  const key = ["d", "7654", "id"]
  expect(finishSteps(excerptOf(format, LARGE[file], [{ key, value: undefined }])).text.length).toBeLessThan(500)
  const { edit, files } = project({ [file]: LARGE[file] })
  expect(codesOf(await edit({ op: "set", file, key, json: "-1" }))).toEqual([])
  expect(files()[file]).toBe(LARGE[file].replace("7654", "-1"))
})

test.each(Object.keys(LARGE))("a large %s with a fault far from the key is refused", async (file) => {
  const { edit } = project({ [file]: LARGE[file].replace("7654", "[7654") })
  const result = await edit(...["0", "1"].map((index) => ({ op: "set", file, key: ["d", index, "id"], json: "5" })))
  expect(codesOf(result)).toEqual(["SYNTAX_ERROR"])
  expect(result.text).toContain("The file is not valid")
})

test("aliases are never expanded, and one that is far away still protects its anchor", async () => {
  const bomb = `a0: &a0 x\n${rows(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}, *a${n}]\n`)}`
  const text = `v: 1\nw: &w 1\n${bomb}${LARGE["a.yaml"].replace("7654", "*w")}`
  const { edit, files } = project({ "a.yaml": text })
  expect((await edit({ op: "set", file: "a.yaml", key: ["w"], json: "2" })).text).toContain("says *w")
  expect(codesOf(await edit({ op: "set", file: "a.yaml", key: ["v"], json: "2" }))).toEqual([])
  expect(files()["a.yaml"]).toBe(text.replace("v: 1", "v: 2"))
})

test("the syntax check finds a second repeated key in a large YAML file", async () => {
  const { edit } = project({ "a.yaml": `a: 1\na: 2\n${LARGE["a.yaml"]}` })
  expect(codesOf(await edit({ op: "append", file: "a.yaml", content: "e: 1" }))).toEqual([])
  expect((await edit({ op: "append", file: "a.yaml", content: "d: 1" })).text).toContain('"d" is in this map twice')
})

test("a large TOML file is judged as a small one, however far apart its definitions are", () => {
  const lines = [
    "a = 1",
    "a.b = 1",
    "b = {}",
    '"\\u0061" = 1',
    "[a]",
    "[a.b]",
    "[[a]]",
    "[[a.b]]",
    "[a] x",
    "c = [",
    "]"
  ]
  const filler = `# ${"x".repeat(70_000)}\n`
  for (const first of lines) {
    for (const pair of lines.flatMap((second) => lines.map((third) => [second, third]))) {
      const verdict = (gap) => parseToml({ file: "a.toml", text: [first, ...pair].join(`\n${gap}`) })
      expect(verdict(filler), [first, ...pair].join()).toEqual(verdict("#\n"))
    }
  }
})

test.each([
  ["a YAML file that is too large", "a.yaml", `a: ${"x".repeat(LIMITS.yamlTomlBytes)}`, "1"],
  ["too many anchors", "a.yaml", `a: 1\nb: [${rows(LIMITS.yamlTomlValues, (n) => `&a${n} 1,`)}]`, "1"],
  ["deep nesting", "a.json", `{"a": ${"[".repeat(100_000)}${"]".repeat(100_000)}}`, "1"],
  ["too large a value for TOML", "a.toml", "a = 1", `[${"0,".repeat(LIMITS.yamlTomlValues)}0]`],
  ["too large a value for any file", "a.json", "{}", `[${"0,".repeat(LIMITS.jsonValues)}0]`]
])("%s is refused with the way round", async (_, file, text, value) => {
  const result = await project({ [file]: text }).edit({ op: "set", file, key: ["a"], json: value })
  expect(codesOf(result)).toEqual(["LIMIT_EXCEEDED"])
  expect(result.text).toContain("replace")
})
