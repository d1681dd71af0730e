/** Generators of trees, and of batches that must apply to them. */
import type * as Arbitrary from "effect/Arbitrary"
import type { Operation } from "../operations/all.ts"
import { sha256 } from "../workspace/checksum.ts"
import { type Choose, fromChoices } from "./choices.ts"
import type { Tree, TreeEntry } from "./memory-disk.ts"

/** A generated batch, with the tree that it applies to. */
export interface GeneratedBatch {
  readonly tree: Tree
  readonly operations: ReadonlyArray<Operation>
  /** The text of every regular file afterwards, worked out without editset. */
  readonly expected: Readonly<Record<string, string>>
}

interface Model {
  path: string
  /** Each is unique in the tree. */
  lines: Array<string>
  readonly bom: string
  readonly ending: string
  readonly mode: number
  /** A symbolic or hard link to it at the top of the tree. */
  readonly link: "symlink" | "hardlink" | undefined
}

const textOf = ({ bom, lines, ending }: Model): string => bom + lines.map((line) => line + ending).join("")

const modelsOf = ({ below, oneOf }: Choose): Array<Model> =>
  Array.from({ length: 1 + below(5) }, (_, file) => ({
    path: `${oneOf(["", "src/", "src/deep/", "día libre/"])}f${file}.txt`,
    lines: Array.from(
      { length: 3 + below(5) },
      (_, line) => `${oneOf(["", "  ", "\t"])}word f${file}l${line} ${oneOf(["é", "🙂", "x".repeat(400)])}`
    ),
    bom: oneOf(["", "", "\ufeff"]),
    ending: oneOf(["\n", "\n", "\r\n"]),
    mode: oneOf([0o644, 0o755, 0o600]),
    link: oneOf([undefined, undefined, "symlink", "hardlink"] as const)
  }))

const treeOf = (models: ReadonlyArray<Model>): Tree => {
  const entries = models.flatMap((model, which): Array<[string, TreeEntry]> => {
    const { path, mode, link } = model
    const file: [string, TreeEntry] = [path, { text: textOf(model), mode }]
    return link ? [file, [`link${which}`, link === "symlink" ? { symlink: path } : { hardlink: path }]] : [file]
  })
  return { ...Object.fromEntries(entries), empty: { directory: true } }
}

const CHANGES = [
  "replace",
  "insert",
  "append",
  "prepend",
  "substitute",
  "regex",
  "range",
  "overwrite",
  "rewrite",
  "copy",
  "chmod",
  "delete",
  "move",
  "none"
] as const

/** Changes the model of one file, and gives the operations that do the same. New files go into `made`. */
const changeOne = (
  model: Model,
  which: number,
  { below, oneOf }: Choose,
  made: Map<string, string>
): Array<Operation> => {
  const { lines, link, path } = model
  const file = link && below(2) ? `link${which}` : path
  const checksum = sha256(textOf(model))
  const at = below(lines.length - 1)
  const [old = "", next = ""] = lines.slice(at)
  const fresh = Array.from({ length: below(3) }, (_, line) => `new ${line} ${oneOf(["ü", "y".repeat(700)])}`)
  switch (oneOf(CHANGES)) {
    case "replace":
      lines.splice(at, 1, ...fresh)
      return [{ op: "replace", file, edits: [{ old, new: fresh.join("\n") }] }]
    case "append":
      lines.push("appended")
      return [{ op: "append", file, content: "appended" }]
    case "insert":
      lines.splice(at, 1, "before", old, "after")
      return [{ op: "replace", file, edits: [{ old, insert_before: "before", insert_after: "after" }] }]
    case "prepend":
      lines.unshift("prepended")
      return [{ op: "prepend", file, content: "prepended" }]
    case "regex":
      model.lines = lines.map((line) => line.replace(/word (\w+)/, "$1 term"))
      return [{ op: "substitute", file, old: "word (\\w+)", new: "$1 term", is_regex: true, expected_count: -1 }]
    case "copy": {
      const to = `copies/c${which}.txt`
      made.set(to, textOf({ ...model, lines: lines.with(at, "copied") }))
      return [
        { op: "copy", file: path, to },
        { op: "replace", file: to, edits: [{ old, new: "copied" }] }
      ]
    }
    case "chmod":
      return [{ op: "chmod", file, executable: model.mode !== 0o755 }]
    case "substitute":
      model.lines = lines.map((line) => line.replace("word", "term"))
      return [{ op: "substitute", include: [path], old: "word", new: "term", word: true, expected_count: lines.length }]
    case "range": {
      const move_to = { file: `taken/f${which}.txt` }
      made.set(move_to.file, textOf({ ...model, bom: "", lines: lines.splice(at, 2) }))
      return [
        { op: "replace", file, checksum, edits: [{ line: at + 1, old, end_line: at + 2, end_old: next, move_to }] }
      ]
    }
    case "overwrite":
      model.lines = ["overwritten", ...fresh]
      return [{ op: "create", file, content: `${model.lines.join("\n")}\n`, overwrite: true }]
    case "rewrite":
      model.lines = [...fresh, "rewritten"]
      return [{ op: "rewrite", file, checksum, content: textOf(model) }]
    case "delete":
      model.path = ""
      return [{ op: "delete", file: path }]
    case "move":
      model.path = `${oneOf(["", "moved/", "moved/far/"])}m${which}.txt`
      lines[at] = "moved along"
      return [
        { op: "move", file: path, to: model.path },
        { op: "replace", file: path, edits: [{ old, new: "moved along" }] }
      ]
    case "none":
      return []
  }
}

/** Entries for the tree, the operations on them, and their files afterwards. */
const extraOf = ({ oneOf }: Choose): GeneratedBatch => {
  const folder: Tree = {
    "kit/run": { text: "run\n", mode: 0o750 },
    "kit/to": { symlink: "run" },
    "kit/bare": { directory: true }
  }
  const file = "app.webmanifest"
  return oneOf<GeneratedBatch>([
    { tree: {}, operations: [], expected: {} },
    { tree: folder, operations: [{ op: "delete", file: "kit", recursive: true }], expected: {} },
    {
      tree: folder,
      operations: [{ op: "copy", file: "kit", to: "spare/kit" }],
      expected: { "kit/run": "run\n", "spare/kit/run": "run\n" }
    },
    {
      tree: { [file]: '{\n  "id": "a",\n  "lang": "en"\n}\n' },
      operations: [
        { op: "set", file, key: ["name"], value: "1.10" },
        { op: "unset", file, key: ["lang"] }
      ],
      expected: { [file]: '{\n  "id": "a",\n  "name": "1.10"\n}\n' }
    }
  ])
}

/** Small trees with folders, modes, CRLF, BOMs, accents, and symbolic and hard links. */
export const arbitraryTree: Arbitrary.Arbitrary<Tree> = fromChoices((choose) => treeOf(modelsOf(choose)))

/** A tree, and a batch that changes it, of any of the operations that need no parser of code. */
export const arbitraryBatch: Arbitrary.Arbitrary<GeneratedBatch> = fromChoices((choose) => {
  const models = modelsOf(choose)
  const extra = extraOf(choose)
  const tree = { ...treeOf(models), ...extra.tree }
  const before = models.map(({ path }) => path)
  const made = new Map([
    [choose.oneOf(["made.txt", "new/dir/made.txt", "empty/made.txt"]), choose.oneOf(["made\n", "", "z".repeat(1500)])]
  ])
  const operations = [...made].map(([file, content]): Operation => ({
    op: "create",
    file,
    content,
    executable: choose.below(2) === 1
  }))
  operations.push(...models.flatMap((model, which) => changeOne(model, which, choose, made)), ...extra.operations)

  // A folder can move while its files are edited, but not while one of them moves.
  const inSrc = models.filter((_, which) => before[which]?.startsWith("src/"))
  if (inSrc.length > 0 && !inSrc.some(({ path }) => /m\d\.txt$/.test(path)) && choose.below(2) === 1) {
    operations.push({ op: "move", file: "src", to: "lib/core" })
    for (const model of inSrc) model.path = model.path.replace("src/", "lib/core/")
  }
  models.forEach((model, which) => {
    if (model.path !== "") made.set(model.path, textOf(model))
    if (model.link === "hardlink") made.set(`link${which}`, textOf(model))
  })
  const expected = { ...Object.fromEntries(made), ...extra.expected }
  return { tree, operations: choose.below(2) ? operations.reverse() : operations, expected }
})
