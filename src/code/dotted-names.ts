/** Where strings, configuration and docs spell a module or its member by a dotted name: "shop.cart.total", `shop.cart:main`. */
import * as Effect from "effect/Effect"
import { isCode } from "../model/file-kinds.ts"
import { baseName } from "../model/plan.ts"
import type { Range } from "../text/offsets.ts"
import type { Answer, Code } from "./code.ts"
import { graphOf } from "./graph.ts"
import { builtInLanguageOf } from "./languages.ts"
import type { Name, Target } from "./module.ts"
import { occurrencesOf } from "./names.ts"
import { isConfiguration, isRecorded, Passages } from "./passages.ts"
import { isWithin } from "./paths.ts"
import type { Project } from "./project.ts"

/** The range is that of the whole name, with any parts after those that were asked for. */
export interface DottedName extends Range {
  readonly file: string
  /** An "exact" one is a whole string of code or configuration, and follows by default. */
  readonly kind: "exact" | "strings" | "docs"
  readonly module: Name
  /** Where each of the members that were asked for stands. */
  readonly members: ReadonlyArray<Name>
}

export interface DottedQuery {
  /** A module's file, or a package's folder, in the project of the `Code` that is asked. */
  readonly path: string
  /** Such as ["Cart", "total"]. */
  readonly members?: ReadonlyArray<string>
  /** Another state of the project to search, and where each of its files is in the one that is asked. */
  readonly within?: {
    readonly project: Project
    readonly backward: (file: string) => string
    /** The texts to search, if a search has found them already. */
    readonly texts?: ReadonlyArray<Passages>
  }
}

const PARTS = /[\p{ID_Continue}]+(?:[.:][\p{ID_Start}_]\p{ID_Continue}*)*/uy

/** "config.json" is a file, even if the module `config` imports `json`. */
const FILE_NAME =
  /\.(?:py[ic]?|[cm]?[jt]sx?|json|ya?ml|toml|ini|cfg|txt|md|rst|html?|css|csv|xml|sql|db|sqlite3?|log|png|jpe?g|svg|pdf|zip|sh|com|org)$/

const resolveAll = (code: Code, file: string, names: ReadonlyArray<string>): Answer<ReadonlyArray<Target>> => {
  const range = { start: 0, end: 0 }
  const imports = names.map((specifier) => ({
    ...range,
    form: "import" as const,
    specifier,
    statement: range,
    names: []
  }))
  return code.modules?.resolve(file, imports) ?? Effect.succeed([])
}

const leadsInto = (path: string, target: Target | undefined): boolean =>
  target?.kind === "project" && (target.files.length === 0 || target.files.some((file) => isWithin(path, file)))

const namesOf = (code: Code, path: string): Array<string> => [
  ...new Set(code.modules?.namesOf(path).filter((name) => !name.includes("/")))
]

/** The dotted name by which `file` reaches the module or package at `path`. Of several, one that starts as `like` does. */
export const dottedNameIn = Effect.fnUntraced(function* (code: Code, file: string, path: string, like: string = "") {
  const names = namesOf(code, path).filter((name) => /^[\p{ID_Continue}.]+$/u.test(name))
  const targets = yield* resolveAll(code, file, names)
  const reaching = names.filter((_, at) => leadsInto(path, targets[at]))
  return reaching.find((name) => name.split(".")[0] === like.split(".")[0]) ?? reaching[0]
})

/** An entry point is also written with its name, as in "shop = shop.cli:main". */
export const isEntryPoint = (passages: Passages, range: Range): boolean => {
  const { left, right } = passages.around(range)
  const hasColon = passages.text.slice(range.start, range.end).includes(":")
  return hasColon && /["'][\w.-]+ ?= ?$/.test(left) && /^(?: ?\[[\w, ]*\])?["']/.test(right)
}

/** A name that means another module where it stands is left out, and so is code, which its language answers for. */
export const findDottedNames = Effect.fnUntraced(function* (
  code: Code,
  { path, members = [], within }: DottedQuery
): Effect.fn.Return<Array<DottedName>, Effect.Error<Answer<never>>> {
  const { project, backward } = within ?? { project: code.project, backward: (file: string) => file }
  const names = namesOf(code, path)

  const classify = Effect.fnUntraced(function* (passages: Passages, name: string, start: number) {
    const { file, text } = passages
    PARTS.lastIndex = start
    const written = PARTS.exec(text)?.[0] ?? ""
    const range = { start, end: start + written.length }
    const [parts, depth] = [written.split(/[.:]/), name.split(".").length]
    const { left, right } = passages.around(range)
    if (members.some((member, at) => parts[depth + at] !== member)) return undefined
    if (/(?:[./\\@]|(?<!\[mypy)-)$/.test(left) || /^[/\\-]\w/.test(right)) return undefined
    const passage = passages.at(start)
    if (passage === "code" && builtInLanguageOf(file) !== undefined) return undefined

    const prefixes = (written.split(":")[0] ?? "").split(".").map((_, at) => parts.slice(0, at + 1).join("."))
    const targets = yield* resolveAll(code, backward(file), prefixes)
    const last = targets.findLastIndex(({ kind }) => kind === "project")
    const module = targets[last]
    if (module?.kind !== "project" || last < depth - 1 || !leadsInto(path, module)) return undefined
    if (module.files.length === 0 && last >= depth && code.project.files.has(path)) return undefined
    const next = parts[last + 1]
    const offers = next && module.files[0] && (yield* graphOf(code)?.offers(module.files[0], next) ?? Effect.void)
    const isFileName = next !== undefined && FILE_NAME.test(written) && parts.length === last + 2
    if (isFileName && (!offers || [...project.files.keys()].some((one) => baseName(one) === written))) return undefined

    const isWhole = passages.isWhole(range) || isEntryPoint(passages, range)
    // A lone word is a module only where something says so.
    const isMarked = /(?:\b(?:import|from)|-m) $/.test(left) || (left.endsWith("`") && right.startsWith("`"))
    const isMember = next === undefined || (module.files.length > 0 && offers !== false)
    const isPlain = parts.length === 1 || (last === 0 && !isMember)
    const language = builtInLanguageOf(file)
    const isForeign = language !== undefined && language !== code.language
    if (isPlain && !isMarked && (passage === "docs" || !isWhole || isForeign)) return undefined
    const isRead = isConfiguration(file) || (isCode(file) && !isRecorded(file) && (!isForeign || last > 0))
    // Only a module's own language patches in what the module lacks. Elsewhere that may be a key, such as a message's.
    const isNamed = isMember || language === code.language
    const isExact = isWhole && isRead && isNamed && !isPlain && !(isFileName && last === 0)
    let offset = start + name.length
    return {
      ...range,
      file,
      kind: passage === "docs" ? "docs" : isExact ? "exact" : "strings",
      module: { name, start, end: offset },
      members: members.map((member) => ({ name: member, start: offset + 1, end: (offset += member.length + 1) }))
    } satisfies DottedName
  })

  const found = new Map<string, DottedName>()
  const [first] = members
  const words = first === undefined ? names : names.flatMap((name) => [`${name}.${first}`, `${name}:${first}`])
  const texts =
    within?.texts ?? (yield* project.holding(words)).map((file) => new Passages(file, project.read(file) ?? ""))
  for (const passages of texts) {
    for (const name of names) {
      for (const start of occurrencesOf(name, passages.text, undefined)) {
        const one = yield* classify(passages, name, start)
        if (one) found.set(`${start}:${one.file}`, one)
      }
    }
  }
  return [...found.values()]
})
