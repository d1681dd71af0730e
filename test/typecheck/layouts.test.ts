// However a project is laid out, a batch breaks what tsc says that it breaks.
import { expect, test } from "vitest"
import { tscErrors } from "../support/tsc.ts"
import { placesOf, projectOf, swap, tsconfig } from "./support.ts"

const config = (options = {}, more = {}) => tsconfig(more, { lib: ["es5"], types: [], ...options })
const json = (value) => JSON.stringify(value)
const NUMBER = "export const n: number = 1\n"
const SAFE = "export const size = (s: string) => s.length\n"
const using = (specifier) => `import { n } from "${specifier}"\nexport const m: number = n\n`
const retype = (file) => swap(file, "number = 1", 'string = ""')
const unguard = (file) => swap(file, "s: string", "s?: string")
const create = (file, content) => ({ op: "create", file, content })

/** Two packages as pnpm links them. */
const monorepo = (manifest, options = {}) => ({
  "kit/package.json": json({ name: "@r/kit", type: "module", ...manifest }),
  "kit/tsconfig.json": config(),
  "kit/a.ts": NUMBER,
  "kit/b.ts": NUMBER,
  "app/package.json": json({ name: "app", dependencies: { "@r/kit": "workspace:*" } }),
  "app/node_modules/@r/kit": { symlink: "../../../kit" },
  "app/tsconfig.json": config(options),
  "app/u.ts": using("@r/kit")
})

interface Layout {
  readonly files: object
  readonly edit: object
  /** The configurations that the project's own check runs. */
  readonly judged?: Array<string>
}

const BROKEN: Record<string, Layout> = {
  "strictness that comes from an installed package": {
    files: {
      "tsconfig.json": json({ extends: "house-style" }),
      "node_modules/house-style/package.json": json({ tsconfig: "./rules.json" }),
      "node_modules/house-style/rules.json": config(),
      "a.ts": SAFE
    },
    edit: unguard("a.ts")
  },
  "an import through rootDirs": {
    files: { "tsconfig.json": config({ rootDirs: ["x", "y"] }), "x/a.ts": NUMBER, "y/u.ts": using("./a") },
    edit: retype("x/a.ts")
  },
  "the JSX runtime": {
    files: {
      "tsconfig.json": config({ jsx: "react-jsx", jsxImportSource: "view", paths: { "view/*": ["./view/*"] } }),
      "view/jsx-runtime.ts": "export declare namespace JSX {\n  interface IntrinsicElements { p: { n: number } }\n}\n",
      "u.tsx": "export default <p n={1} />\n"
    },
    edit: swap("view/jsx-runtime.ts", "number", "string")
  },
  "a file of a project that another refers to": {
    files: {
      "tsconfig.json": json({ files: [], references: [{ path: "tsconfig.lib.json" }, { path: "e2e" }] }),
      "tsconfig.lib.json": config({ composite: true, outDir: "out" }, { include: ["src"] }),
      "e2e/tsconfig.json": config({ composite: true }, { references: [{ path: "../tsconfig.lib.json" }] }),
      "e2e/u.ts": 'export { size } from "../src/a"\n',
      "src/a.ts": SAFE
    },
    edit: unguard("src/a.ts"),
    judged: ["tsconfig.lib.json"]
  },
  "an importer behind a linked folder": {
    files: {
      "tsconfig.json": config({}, { include: ["src"] }),
      "lib/a.ts": NUMBER,
      "src/lib": { symlink: "../lib" },
      "src/u.ts": using("./lib/a")
    },
    edit: retype("lib/a.ts")
  },
  "a file that is in the program only through a linked folder": {
    files: { "app/tsconfig.json": config(), "lib/a.ts": SAFE, "app/lib": { symlink: "../lib" } },
    edit: unguard("lib/a.ts"),
    judged: ["app"]
  },
  "a file that is in the program only as a link": {
    files: { "tsconfig.json": config({}, { include: ["src"] }), "a.ts": SAFE, "src/b.ts": { symlink: "../a.ts" } },
    edit: unguard("a.ts")
  },
  "an importer of a link that is deleted": {
    files: { "tsconfig.json": config(), "x/a.ts": NUMBER, y: { symlink: "x" }, "u.ts": using("./y/a") },
    edit: { op: "delete", file: "y" }
  },
  "an importer of a link that is moved": {
    files: { "tsconfig.json": config(), "a.ts": NUMBER, "b.ts": { symlink: "a.ts" }, "u.ts": using("./b") },
    edit: { op: "move", file: "b.ts", to: "c.ts" }
  },
  "an importer of a link whose file is deleted": {
    files: { "tsconfig.json": config(), "a.ts": NUMBER, "b.ts": { symlink: "a.ts" }, "u.ts": using("./b") },
    edit: { op: "delete", file: "a.ts" }
  },
  "an importer of a hard link": {
    files: { "tsconfig.json": config(), "a.ts": NUMBER, "b.ts": { hardlink: "a.ts" }, "u.ts": using("./b") },
    edit: retype("a.ts")
  },
  "a shared file that only an import brings into a program": {
    files: {
      "app/tsconfig.json": config(),
      "app/u.ts": 'export * from "../shared"\n',
      "shared/index.ts": 'export * from "./a"\n',
      "shared/a.ts": SAFE
    },
    edit: unguard("shared/a.ts"),
    judged: ["app"]
  },
  "a shared file that a configuration beside it includes": {
    files: { "app/tsconfig.json": config({}, { include: ["../shared"] }), "shared/a.ts": SAFE },
    edit: unguard("shared/a.ts"),
    judged: ["app"]
  },
  "an ignored file that a configuration beside it includes": {
    files: {
      ".gitignore": "made\n",
      "app/tsconfig.json": config({}, { include: [".", "../made"] }),
      "app/a.ts": NUMBER,
      "made/u.ts": using("../app/a")
    },
    edit: retype("app/a.ts"),
    judged: ["app"]
  },
  "an extended file that only says what to include": {
    files: {
      "tsconfig.json": config({}, { extends: "./parts" }),
      "parts.json": json({ include: ["u.ts", "env.d.ts"] }),
      "env.d.ts": "declare const PORT: 1\n",
      "u.ts": "export default PORT\n"
    },
    edit: swap("parts.json", ',"env.d.ts"', "")
  },
  "a deleted file that the configuration names": {
    files: { "tsconfig.json": config({}, { files: ["a.ts", "b.ts"] }), "a.ts": NUMBER, "b.ts": NUMBER },
    edit: { op: "delete", file: "a.ts" }
  },
  "an import from outside rootDir": {
    files: { "tsconfig.json": config({ rootDir: "src", outDir: "o" }, { include: ["src"] }), "a.ts": NUMBER },
    edit: create("src/u.ts", using("../a"))
  },
  "a folder whose manifest names another folder": {
    files: {
      "tsconfig.json": config(),
      "kit/package.json": json({ main: "lib" }),
      "kit/lib/index.ts": NUMBER,
      "u.ts": using("./kit")
    },
    edit: retype("kit/lib/index.ts")
  },
  "a custom condition of exports": {
    files: monorepo({ exports: { worker: "./a.ts", browser: "./b.ts" } }, { customConditions: ["browser"] }),
    edit: retype("kit/b.ts"),
    judged: ["app"]
  },
  "the default of exports": {
    files: monorepo({ exports: { node: "./a.ts", default: "./b.ts" } }),
    edit: retype("kit/b.ts"),
    judged: ["app"]
  },
  "the require condition of exports": {
    files: monorepo(
      { exports: { import: "./a.ts", require: "./b.ts" } },
      { module: "nodenext", moduleResolution: "nodenext" }
    ),
    edit: retype("kit/b.ts"),
    judged: ["app"]
  },
  "a path that exports hides": {
    files: monorepo({ exports: { ".": "./a.ts", "./*": "./*.ts", "./b": null } }),
    edit: create("app/v.ts", using("@r/kit/b")),
    judged: ["app"]
  },
  "a package that is no dependency": {
    files: { ...monorepo({ main: "a.ts" }), "x/package.json": json({ name: "x", main: "a.ts" }), "x/a.ts": NUMBER },
    edit: create("app/v.ts", using("x")),
    judged: ["app"]
  },
  "a package that gets another name": {
    files: monorepo({ exports: "./a.ts" }),
    edit: swap("kit/package.json", '"./a.ts"', '{"./a":"./a.ts"}'),
    judged: ["app"]
  },
  "a condition of imports": {
    files: {
      "package.json": json({ imports: { "#n": { node: "./a.ts", default: "./b.ts" } } }),
      "tsconfig.json": config(),
      "a.ts": NUMBER,
      "b.ts": NUMBER,
      "u.ts": using("#n")
    },
    edit: retype("b.ts")
  },
  "an alias of a jsconfig": {
    files: {
      "jsconfig.json": config({ checkJs: true, paths: { "~/*": ["./src/*"] } }),
      "src/a.js": "export const n = 1\n",
      "u.js": 'import { n } from "~/a"\nMath.abs(n)\n'
    },
    edit: swap("src/a.js", "1", '""'),
    judged: ["jsconfig.json"]
  },
  "a configuration with a BOM, CRLF and comments": {
    files: {
      "tsconfig.json": `\ufeff// é\r\n${config({ paths: { n: ["./a.ts"] } })}\r\n`,
      "a.ts": NUMBER,
      "u.ts": Buffer.from(`\ufeff${using("n")}`, "utf16le")
    },
    edit: retype("a.ts")
  },
  "a manifest with a BOM": {
    files: { ...monorepo({}), "kit/package.json": `\ufeff${json({ name: "@r/kit", exports: "./a.ts" })}` },
    edit: retype("kit/a.ts"),
    judged: ["app"]
  }
}

const HARMLESS: Record<string, Layout> = {
  "a first import of a built sibling, under rootDir": {
    files: {
      ...monorepo({ exports: "./dist/c.js" }, { rootDir: ".", outDir: "out", composite: true }),
      ".gitignore": "dist\n",
      "kit/src/c.ts": NUMBER,
      "kit/dist/c.d.ts": "export declare const n: number\n",
      "app/u.ts": ""
    },
    edit: create("app/v.ts", using("@r/kit")),
    judged: ["app"]
  },
  "a change under a condition that is not met": {
    files: monorepo({ exports: { browser: "./a.ts", default: "./b.ts" } }),
    edit: retype("kit/a.ts"),
    judged: ["app"]
  }
}

test.each(Object.entries(BROKEN))("broken: %s", async (_, { files, edit, judged }) => {
  const { root, report } = await projectOf(files)
  const reply = await report(edit)
  const codesOf = (errors) => [...new Set(errors.map((error) => error.split(" ").at(-1)))]
  expect(reply.data.typecheck, reply.text).toBe("errors")
  expect(codesOf(placesOf(reply))).toEqual(codesOf(tscErrors(root, judged)))
})

test.each(Object.entries(HARMLESS))("clean: %s", async (_, { files, edit, judged }) => {
  const { root, errors } = await projectOf(files)
  expect(await errors(edit)).toEqual([])
  expect(tscErrors(root, judged)).toEqual([])
})

const TYPESCRIPT_5 = { "package.json": json({ devDependencies: { typescript: "~5.9.0" } }) }

test("TypeScript 5 is judged by its own defaults", async () => {
  const { errors } = await projectOf({ ...TYPESCRIPT_5, "tsconfig.json": "{}", "a.ts": "export {}\n" })
  const fields = "export class A {\n  b = this.a\n  constructor(public a) {}\n}\n"
  expect(await errors(create("b.ts", fields))).toEqual([])
  expect(await errors(create("c.ts", "export default [1].at(0)\n"))).toEqual(["c.ts:1 TS2550"])
})

test.each([
  ["clean", "module A {\n  export const a = 1\n}\n"],
  ["clean", using("../outside")],
  ["clean", using("./folder/index")],
  ["no_verdict", using("./folder")],
  ["no_verdict", using("kit")],
  ["no_verdict", 'export default [...document.querySelectorAll("a")]\n']
])("under the rules that only TypeScript 5 has, the verdict is %s for %j", async (verdict, content) => {
  const { report } = await projectOf({
    ...TYPESCRIPT_5,
    "app/tsconfig.json": json({ compilerOptions: { target: "es2015", lib: ["es2015", "dom"], outDir: "out" } }),
    "app/folder/index.ts": NUMBER,
    "outside.ts": NUMBER,
    "node_modules/kit/index.d.ts": "export const n: number\n"
  })
  expect((await report(create("app/u.ts", content))).data.typecheck).toBe(verdict)
})

test("a link that moves from under a Python import is not called clean", async () => {
  const { report } = await projectOf({ "x/a.py": "N = 1\n", y: { symlink: "x" }, "u.py": "from y.a import N\n" })
  expect((await report({ op: "move", file: "y", to: "z" })).data.typecheck).toBe("no_verdict")
})

test("a subfolder as path is judged by the configuration above it, and answers for users outside it", async () => {
  const { call, root } = await projectOf({
    "tsconfig.json": config(),
    "src/a.ts": NUMBER + SAFE,
    "u.ts": using("./src/a")
  })
  const operations = [retype("a.ts"), unguard("a.ts")]
  const reply = await call("batch_edit", { path: `${root}/src`, operations, typecheck: "report", lint: false })
  expect(placesOf(reply)).toEqual(["../u.ts:2 TS2322", "a.ts:2 TS18048"])
})
