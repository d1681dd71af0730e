/** The paths whose reader is known, and so what they start from: those of manifests, pages, style sheets and `new URL`. */
import * as Option from "effect/Option"
import { type Node, parse, parseTree } from "jsonc-parser"
import { baseName, parentOf } from "../model/plan.ts"
import type { Range } from "../text/offsets.ts"
import { fieldAt, stringsIn } from "./json.ts"
import { builtInLanguageOf } from "./languages.ts"
import type { Passages } from "./passages.ts"
import { isRelative, join } from "./paths.ts"
import type { Project } from "./project.ts"

/** The files that a reader tries for a path, in order. */
export type Tries = (path: string) => ReadonlyArray<string>

export interface PathReference extends Range {
  /** Without its escapes, query and fragment. It may end in a pattern, and one in a URL may start with "/". */
  readonly path: string
  readonly tries: Tries
  /** How a path is written in its place. */
  readonly encode: (path: string) => string
  /** The folder that it starts from, if that is not the file's own. */
  readonly base?: string | undefined
  /** It is a path only if a file is there. A link may be a route. */
  readonly needsFile?: boolean
  /** It may not lead out of the file's folder. */
  readonly isConfined?: boolean
  /** Imports go through it, so a file that leaves its pattern is imported another way. */
  readonly isAlias?: boolean
}

export interface References {
  readonly paths: ReadonlyArray<PathReference>
  /** The public names beside them, which only look like paths. */
  readonly keys: ReadonlyArray<Range>
}

const AS_WRITTEN: Tries = (path) => [path]

const SCRIPT_ENDINGS = [".ts", ".tsx", ".mts", ".cts", ".d.ts", ".js", ".jsx", ".mjs", ".cjs", ".json", ".vue"]

/** A script may be named without its extension, by its folder, or by the name of its output. */
export const AS_SCRIPT: Tries = (path) => [
  path,
  ...(/\.[cm]?jsx?$/.test(path) ? ["ts", "tsx"].map((kind) => path.replace(/jsx?$/, kind)) : []),
  ...SCRIPT_ENDINGS.map((ending) => path + ending),
  ...SCRIPT_ENDINGS.map((ending) => join(path, `index${ending}`))
]

const AS_CONFIGURATION: Tries = (path) => [path, `${path}.json`, join(path, "tsconfig.json")]

const AS_STYLE_SHEET: Tries = (path) =>
  [path, join(parentOf(path), `_${baseName(path)}`), join(path, "_index"), join(path, "index")].flatMap((stem) =>
    ["", ".scss", ".sass", ".less", ".css"].map((ending) => stem + ending)
  )

const AS_PAGE: Tries = (path) => [path, join(path, "index.html")]

type Field = Pick<PathReference, "tries" | "isConfined" | "isAlias"> & {
  /** Other values are names of packages. */
  readonly needsDot?: boolean
}

const fields = (...rows: ReadonlyArray<readonly [string, Field]>): ReadonlyMap<string, Field> =>
  new Map(rows.flatMap(([names, field]) => names.split(" ").map((name) => [name, field] as const)))

const COMPILER_FIELDS = fields(
  ["extends", { tries: AS_CONFIGURATION, needsDot: true }],
  ["references", { tries: AS_CONFIGURATION }],
  ["files include exclude baseUrl rootDir rootDirs typeRoots", { tries: AS_WRITTEN }],
  ["outDir outFile declarationDir tsBuildInfoFile", { tries: AS_WRITTEN }],
  ["types", { tries: AS_SCRIPT, needsDot: true }],
  ["paths", { tries: AS_SCRIPT, isAlias: true }]
)

const MANIFEST_FIELDS = fields(
  ["main module types typings source style unpkg jsdelivr typesVersions", { tries: AS_SCRIPT, isConfined: true }],
  ["exports browser", { tries: AS_SCRIPT, isConfined: true, needsDot: true }],
  ["imports", { tries: AS_SCRIPT, isConfined: true, needsDot: true, isAlias: true }],
  ["bin man files directories", { tries: AS_WRITTEN, isConfined: true }],
  ["sideEffects", { tries: AS_WRITTEN, isConfined: true, needsDot: true }],
  ["workspaces workspace", { tries: AS_WRITTEN }],
  ["dependencies devDependencies optionalDependencies", { tries: AS_WRITTEN, needsDot: true }]
)

const isManifest = (file: string): boolean => /^(?:package|jsr|deno)\.jsonc?$/.test(baseName(file))

/** Whether a file's references may name what moves without holding any word of its path. */
export const isSettings = (file: string): boolean => isManifest(file) || /^[tj]sconfig.*\.json$/.test(baseName(file))

/** The folder that a configuration's `baseUrl` names, which it may inherit. */
const baseUrlOf = (project: Project, file: string, seen: ReadonlyArray<string> = []): string | undefined => {
  const json: unknown = seen.includes(file) ? undefined : parse(project.read(file) ?? "")
  const own = fieldAt(json, "compilerOptions", "baseUrl")
  if (typeof own === "string") return join(parentOf(file), own)
  return stringsIn(fieldAt(json, "extends"))
    .filter(isRelative)
    .map((path) => baseUrlOf(project, join(parentOf(file), path.replace(/(?<!\.json)$/, ".json")), [...seen, file]))
    .findLast((folder) => folder !== undefined)
}

const inJson = (text: string, known: ReadonlyMap<string, Field>, baseUrl: string | undefined): References => {
  const paths: Array<PathReference> = []
  const keys: Array<Range> = []
  const encode = (path: string): string => JSON.stringify(path).slice(1, -1)
  const visit = (node: Node, name: string, field: Field): void => {
    const [start, end] = [node.offset + 1, node.offset + node.length - 1]
    const isKey = node.parent?.type === "property" && node.parent.children?.[0] === node
    if (isKey && name !== "browser") keys.push({ start, end })
    else if (node.type === "string") {
      const value = String(node.value)
      const mark = /^(?:!|file:|link:|portal:)?/.exec(value)?.[0] ?? ""
      const path = value.slice(mark.length)
      const isPath = !field.needsDot || isRelative(path) || mark !== ""
      const base = name === "paths" ? baseUrl : undefined
      if (isPath && !/^(?:[/$]|\w+:|$)/.test(path))
        paths.push({ ...field, start: start + mark.length, end, path, encode, base })
    }
    for (const child of node.children ?? []) visit(child, name, field)
  }
  const visitFields = (object: Node | undefined): void => {
    for (const { children: [key, value] = [] } of object?.type === "object" ? (object.children ?? []) : []) {
      const name = String(key?.value)
      const field = known.get(name)
      if (value && field) visit(value, name, field)
      else if (name === "compilerOptions" || name === "publishConfig") visitFields(value)
    }
  }
  visitFields(parseTree(text))
  return { paths, keys }
}

const MARKUP = /\.(?:x?html?|svg|vue|svelte|astro)$/
const STYLE_SHEET = /\.(?:[ps]?css|sass|less|styl)$/

/** The first group that matches is a URL. */
const ATTRIBUTE = /\s(?:src|(?:xlink:)?href|poster)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))/dgi
const SOURCE_SET = /(?<=\ssrcset\s*=\s*["'](?:[^"']{0,2000},)?\s*)([^\s"',]+)/dgi
const URL_FUNCTION = /\burl\(\s*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s"'()]+))/dg
const STYLE_IMPORT = /(?:@(?:import|use|forward)\s*(?:\([\w, ]*\)\s*)?|\bcomposes:[^;"']*)(?:"([^"\n]*)"|'([^'\n]*)')/dg
const OWN_URL = /\bnew\s+URL\(\s*(?:"([^"\n]*)"|'([^'\n]*)'|`([^`$\n]*)`)\s*,\s*import\.meta\.url\b/dg

/** A "%" that starts no escape stands for itself. */
const decodeUrl = (url: string): string => Option.getOrElse(Option.liftThrowable(decodeURIComponent)(url), () => url)

const encodeUrl = (path: string): string =>
  path.replace(/[ "'`()#?%\\]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`)

const urlsIn = (passages: Passages, pattern: RegExp, tries: Tries, needsFile: boolean): Array<PathReference> =>
  [...passages.text.matchAll(pattern)].flatMap(({ index, indices }) => {
    const [start = 0, end = 0] = indices?.slice(1).find(Boolean) ?? []
    const written = passages.text.slice(start, end).replace(/[?#][^]*/, "")
    const passage = passages.at(index)
    if (/^(?:$|\/\/|[\w+.-]+:)|[{}<>]/.test(written) || passage === "docs") return []
    if (pattern === OWN_URL && passage === "string") return []
    const encode = pattern === STYLE_IMPORT ? String : encodeUrl
    return { start, end: start + written.length, path: decodeUrl(written), tries, encode, needsFile }
  })

/** `oldFile` is where the file is in `before`, from which a configuration's inherited settings are read. */
export const referencesIn = (passages: Passages, before: Project, oldFile: string): References => {
  const { file, text } = passages
  if (isManifest(file)) return inJson(text, MANIFEST_FIELDS, undefined)
  if (isSettings(file) || (file.endsWith(".json") && text.includes('"compilerOptions"'))) {
    return inJson(text, COMPILER_FIELDS, baseUrlOf(before, oldFile))
  }
  // A page with a base names its files from there.
  const isPage = MARKUP.test(file) && !/<base\s[^>]*href/i.test(text)
  const isStyled = isPage || STYLE_SHEET.test(file)
  const paths = [
    ...(isPage ? urlsIn(passages, ATTRIBUTE, AS_PAGE, true) : []),
    ...(isPage && /srcset/i.test(text) ? urlsIn(passages, SOURCE_SET, AS_WRITTEN, true) : []),
    ...(isStyled ? urlsIn(passages, URL_FUNCTION, AS_WRITTEN, true) : []),
    ...(isStyled ? urlsIn(passages, STYLE_IMPORT, AS_STYLE_SHEET, true) : []),
    ...(isPage || builtInLanguageOf(file) === "typescript" ? urlsIn(passages, OWN_URL, AS_SCRIPT, false) : [])
  ]
  return { paths, keys: [] }
}
