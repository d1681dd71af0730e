// The real repositories of the benchmark, each at one commit, and what its jobs change there.
import { execFileSync, spawnSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { REPOSITORY, tree } from "./harness.mjs"

/**
 * `file` holds the `line` that is edited, whose number rises with each edit, and declares the functions that are
 * `renamed`, `extended` by a parameter and `relocated`. `word` is replaced in all files, and `module` is moved.
 * `checked` is the folder to which the project limits its type check, if it does.
 */
const CHECKOUTS = {
  hono: {
    title: "Hono",
    url: "https://github.com/honojs/hono",
    commit: "28a9c128912de19f3fb28b00ae289c9b93f6f392",
    language: "typescript",
    file: "src/utils/url.ts",
    line: (n) => `  if (paths[${n}] === '') {`,
    renamed: "mergePath",
    extended: "checkOptionalParameter",
    relocated: "getPattern",
    word: "HTTPException",
    module: "src/utils/html.ts"
  },
  immer: {
    title: "Immer",
    url: "https://github.com/immerjs/immer",
    commit: "061c2425e1c9dff89e4e4189d42af1b7839dfe0a",
    language: "typescript",
    file: "src/utils/common.ts",
    line: (n) => `\tif (getArchtype(obj) > ${n + 1} /* Map or Set */) {`,
    renamed: "isFrozen",
    extended: "shallowCopy",
    relocated: "isArrayIndex",
    word: "ImmerState",
    module: "src/core/scope.ts",
    checked: "src/"
  },
  django: {
    title: "Django",
    url: "https://github.com/swe-bench/django__django",
    commit: "f05cc5e3d2ae7663dbd248029bcb74500cf1029f",
    language: "python",
    file: "django/utils/text.py",
    line: (n) => `    return x[${n}].upper() + x[1:]`,
    renamed: "capfirst",
    extended: "camel_case_to_spaces",
    relocated: "get_text_list",
    word: "cached_property",
    module: "django/utils/termcolors.py"
  },
  click: {
    title: "Click",
    url: "https://github.com/pallets/click",
    commit: "2c8cd3ac958a7eb316d67f2d316c27086c4c0369",
    language: "python",
    file: "src/click/formatting.py",
    line: (n) => `            widths[idx] = max(widths.get(idx, ${n}), term_len(col))`,
    renamed: "wrap_text",
    extended: "measure_table",
    relocated: "join_options",
    word: "strip_ansi",
    module: "src/click/_textwrap.py",
    checked: "src/"
  },
  cmp: {
    title: "go-cmp",
    url: "https://github.com/google/go-cmp",
    commit: "b133f1f1932e48f466f597a3346ce6f5a49a0dc1",
    language: "go",
    file: "cmp/internal/value/name.go",
    line: (n) => `\t\tfor i := ${n}; i < t.NumIn(); i++ {`,
    renamed: "TypeString",
    extended: "appendTypeName",
    relocated: "appendTypeName",
    word: "PathStep",
    module: "cmp/internal/flags"
  }
}

/** `copied` is a package that stands nine more times under other names, so that the same jobs have ten times as much around them. */
export const REPOSITORIES = { ...CHECKOUTS, django10: { ...CHECKOUTS.django, title: "Django × 10", copied: "django" } }

function addCopies(root, name, files) {
  for (const file of files.filter((one) => fs.lstatSync(path.join(root, one)).isFile())) {
    const text = fs.readFileSync(path.join(root, file), "latin1")
    for (let n = 1; n < 10; n++) {
      const copy = path.join(root, `copy${n}`, file.replaceAll(name, name + n))
      fs.mkdirSync(path.dirname(copy), { recursive: true })
      fs.writeFileSync(copy, text.replaceAll(name, name + n), "latin1")
    }
  }
}

const foldersIn = (folder) =>
  fs
    .readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? path.resolve(folder, entry.name) : []))

/** A clone that has the commit, one or two levels below `BENCH_CLONES`, or else the repository's address. */
function sourceOf({ url, commit }) {
  const near = process.env.BENCH_CLONES ? foldersIn(process.env.BENCH_CLONES) : []
  const hasCommit = (folder) => spawnSync("git", ["-C", folder, "cat-file", "-e", commit]).status === 0
  return [...near, ...near.flatMap(foldersIn)].find(hasCommit) ?? url
}

/** Two checkouts. Those in TypeScript borrow our Prettier and the types that their tests need, and install nothing. */
export function checkOutTwice(repository) {
  const roots = [tree(), tree()]
  for (const [at, root] of roots.entries()) {
    const git = (...args) => execFileSync("git", ["-C", root, ...args], { stdio: "pipe" })
    git("init")
    git("fetch", "--depth=1", at === 0 ? sourceOf(repository) : roots[0], repository.commit)
    git("checkout", "FETCH_HEAD")
    if (repository.copied) addCopies(root, repository.copied, String(git("ls-files", "-z")).split("\0").slice(0, -1))
    if (repository.language !== "typescript") continue
    fs.mkdirSync(path.join(root, "node_modules"))
    for (const name of ["prettier", "@types", "vitest"]) {
      fs.symlinkSync(path.join(REPOSITORY, "node_modules", name), path.join(root, "node_modules", name))
    }
  }
  // Otherwise the first fsync that is timed would write the checkouts too.
  execFileSync("sync", ["--file-system", roots[0]])
  return roots
}
