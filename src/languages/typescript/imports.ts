/** Writes and removes the import statements of an ES module, as the file does. */
import { isBuiltin } from "node:module"
import * as Effect from "effect/Effect"
import { ModuleDetectionKind } from "typescript/async"
import type { Answer, ImportSyntax, OtherEdits } from "../../code/code.ts"
import {
  byCodePoint,
  firstImports,
  ignoringCase,
  inSections,
  joinBlock,
  joinList,
  linesBelow,
  neighboursOf,
  type NewStatement,
  type Order,
  type Sortable,
  statementDeletions
} from "../../code/import-layout.ts"
import { WHOLE } from "../../code/module.ts"
import { faultOfName } from "../../code/names.ts"
import { foldersAbove, isRelative, join } from "../../code/paths.ts"
import { copyOf, type ImportSite, type ImportSource, localOf, startOf, type WantedImport } from "../../code/scope.ts"
import { badArgument } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { insertion } from "../../text/layout.ts"
import { type ListStyle, removeBareMembers, removeMembers } from "../../text/lists.ts"
import { contains, lineEnd, lineStart, type Range } from "../../text/offsets.ts"
import type { Span } from "../../text/splice.ts"
import type { View } from "./compiler.ts"
import { isJavaScript, isScript } from "./files.ts"
import { moduleOf, withTree } from "./module.ts"
import { isEsPackage, manifestIn } from "./packages.ts"
import { resolverOf } from "./resolver.ts"
import { readScript, scopeOf, type Script, type Statement, statementsIn } from "./scope.ts"
import { fileOf, specifierFor } from "./specifiers.ts"

export const LIST_STYLE: ListStyle = { comment: "//[^\\r\\n]*|/\\*[^]*?\\*/", space: " " }

interface Style {
  readonly quote: string
  readonly semicolon: string
  /** What stands just inside the braces. */
  readonly padding: string
  /** It writes `{ type A, b }`, and no statement of its own for the types. */
  readonly hasInlineTypes: boolean
}

const styleShownBy = ({ module: { text }, statements, hasSemicolons, singleQuotes }: Script): Partial<Style> => {
  const [first] = statements
  const braces = statements.find(
    (one) => one.braces && /^\{ ?[\w$]/.test(text.slice(one.braces.start, one.braces.end))
  )?.braces
  const typed = statements.filter(({ sites, comment }) => !comment && sites.some(({ isType }) => isType))
  return {
    ...((first || singleQuotes !== 0) && {
      quote: first ? text.charAt(first.from.start - 1) : singleQuotes > 0 ? "'" : '"'
    }),
    ...(hasSemicolons !== undefined && { semicolon: hasSemicolons ? ";" : "" }),
    ...(braces && { padding: text[braces.start + 1] === " " ? " " : "" }),
    ...(typed.length > 0 && { hasInlineTypes: typed.some(({ isTypeOnly }) => !isTypeOnly) })
  }
}

const styleOf = async (view: View, script: Script, models: ReadonlyArray<string | undefined>): Promise<Style> => {
  let style = styleShownBy(script)
  const isComplete = (): boolean => [style.quote, style.semicolon, style.padding].every((part) => part !== undefined)
  for (const other of isComplete() ? [] : neighboursOf(view.project, script.module.file, models, isScript)) {
    if (!isComplete()) style = { ...styleShownBy(await readScript(view, other)), ...style }
  }
  return { quote: '"', semicolon: ";", padding: " ", hasInlineTypes: false, ...style }
}

/** What an item of a list is sorted by. */
interface Listed {
  readonly name: string
  readonly alias: string
  readonly isType: boolean
}

const ITEM_ORDERS: ReadonlyArray<Order<Listed>> = [0, 1, -1].flatMap((typesLast) =>
  (["name", "alias"] as const).flatMap((key) =>
    [ignoringCase, byCodePoint].map(
      (order): Order<Listed> =>
        (a, b) =>
          typesLast * (Number(a.isType) - Number(b.isType)) || order(a[key], b[key])
    )
  )
)

const BLOCK_STYLE = {
  orders: [ignoringCase, byCodePoint].map(
    (order): Order<Sortable> =>
      (a, b) =>
        order(a.specifier, b.specifier)
  ),
  isSpaced: false
}

const sortable = (specifier: string): Sortable => ({
  specifier,
  section: isRelative(specifier) ? 3 : /^(?:@\/|[~#$])/.test(specifier) ? 2 : isBuiltin(specifier) ? 0 : 1
})

/** A wanted import with its specifier in the file at hand. */
type Spelled = WantedImport & { readonly specifier: string }

const isExport = ({ exported, isStar }: WantedImport): boolean => exported !== undefined || isStar === true

/** Whether it stands between braces. */
const isListed = (one: WantedImport): boolean =>
  one.name !== undefined && one.name !== WHOLE && (one.name !== "default" || isExport(one))

const listed = (one: WantedImport, { quote }: Style, saysType: boolean): NewStatement<Listed> => {
  const { name = "", isType = false } = one
  const alias = one.exported ?? one.local ?? name
  const spell = (word: string): string =>
    word === "constructor" || !faultOfName("typescript", word, true) ? word : quote + word + quote
  return {
    name,
    alias,
    isType,
    text: `${isType && saysType ? "type " : ""}${spell(name)}${alias === name ? "" : ` as ${spell(alias)}`}`
  }
}

const bracesOf = (items: ReadonlyArray<WantedImport>, style: Style, saysType: boolean): string => {
  const texts = items
    .map((one) => listed(one, style, saysType))
    .sort(ITEM_ORDERS[0])
    .map(({ text }) => text)
  return `{${style.padding}${texts.join(", ")}${style.padding}}`
}

/** One statement for items of one module that can share it. JavaScript has its types' imports in comments. */
const statementFor = (file: string, items: readonly [Spelled, ...Array<Spelled>], style: Style): string => {
  const [first] = items
  const { quote } = style
  const isTypeOnly = items.every(({ isType }) => isType)
  const module =
    quote + first.specifier.split(quote).join(`\\${quote}`) + quote + (first.attributes ? ` ${first.attributes}` : "")
  const inBraces = items.filter(isListed)
  const clause = [
    ...items.flatMap((one) => {
      if (one.name === WHOLE) return `* as ${one.exported ?? one.local}`
      return one.isStar ? "*" : isListed(one) ? [] : (one.local ?? [])
    }),
    ...(inBraces.length > 0 ? [bracesOf(inBraces, style, !isTypeOnly)] : [])
  ].join(", ")
  if (clause === "") return `import ${module}${style.semicolon}`
  if (isTypeOnly && isJavaScript(file) && !isExport(first)) return `/** @import ${clause} from ${module} */`
  return `${isExport(first) ? "export" : "import"} ${isTypeOnly && !isJavaScript(file) ? "type " : ""}${clause} from ${module}${style.semicolon}`
}

/** What a specifier means in a file, as a key. */
const meaningOf = async (view: View, file: string, specifier: string): Promise<string> => {
  const meant = fileOf(await resolverOf(view).resolve(file, { form: "import", specifier }))
  return meant === undefined ? specifier.replace(/^node:/, "") : `/${meant}`
}

const canJoin = (file: string, statement: Statement, one: Spelled, style: Style, gone: OtherEdits["gone"]): boolean => {
  const { from, sites, braces, isTypeOnly } = statement
  if (from.form === "star" || (from.form === "export") !== isExport(one) || sites[0]?.attributes !== one.attributes)
    return false
  const hasOnly = (name: string): boolean => from.names.length === 1 && from.names[0]?.name === name && !braces
  if (!isListed(one)) {
    const isFree = braces !== undefined && from.names.every((item) => contains(braces, item))
    return one.name === "default" && isFree && !isTypeOnly && !one.isType
  }
  if (isTypeOnly) return one.isType === true && braces !== undefined
  const staysAnyway = sites.some((site) => !gone.has(startOf(site)))
  if (one.isType && (isJavaScript(file) || !style.hasInlineTypes || !staysAnyway)) return false
  return braces !== undefined || hasOnly("default")
}

const joinStatement = (
  text: string,
  { from, sites, braces, isTypeOnly }: Statement,
  added: ReadonlyArray<Spelled>,
  style: Style
): Array<Span> => {
  const items = added.filter(isListed)
  if (braces === undefined) return [insertion(from.names[0]?.end ?? from.start, `, ${bracesOf(items, style, true)}`)]
  const members = sites.flatMap(({ item, isType }) =>
    item && contains(braces, item) ? { ...item, alias: item.exported ?? item.local ?? item.name, isType } : []
  )
  return [
    ...added.filter((one) => !isListed(one)).map(({ local }) => insertion(braces.start, `${local}, `)),
    ...(members.length === 0 && items.length > 0
      ? [{ ...braces, text: bracesOf(items, style, !isTypeOnly) }]
      : joinList(
          text,
          LIST_STYLE,
          members,
          items.map((one) => listed(one, style, !isTypeOnly)),
          ITEM_ORDERS
        ))
  ]
}

const isBare = ({ from }: Statement): boolean => from.form === "import" && from.names.length === 0

const placeStatements = (
  { module: { file, text }, statements }: Script,
  added: ReadonlyArray<readonly [Spelled, ...Array<Spelled>]>,
  style: Style
): Array<Span> => {
  const code = statements.filter(({ comment }) => !comment)
  const barrier = code.findLast(isBare)
  const imports = code.filter(({ from }) => from.form === "import")
  const exports = code.filter(({ from }) => from.form !== "import")
  const blockAround = (own: Statement | undefined): Array<Statement> => {
    const peers = (own?.from.form === "import" ? imports : exports).filter(({ run }) => run === own?.run)
    const walls = code.filter(isBare).map(({ start }) => start)
    const side = ({ start }: Range): number => walls.filter((wall) => wall <= start).length
    return peers.filter((one) => own && !isBare(one) && side(one) === side(own))
  }
  /** The statement whose block takes a new one. A module that is new to the file loads after its bare imports. */
  const anchorOf = ([first]: readonly [Spelled, ...Array<Spelled>]): Statement | undefined => {
    const beside = code.find(({ from }) => from.start === first.beside?.from.start)
    const peers = (isExport(first) ? exports : imports).filter(({ start }) => start >= (barrier?.start ?? 0))
    if (first.name === undefined && !first.isStar) return beside ?? barrier ?? imports[0] ?? exports[0]
    return beside ?? peers[0] ?? barrier ?? (isExport(first) ? imports.at(-1) : undefined)
  }
  const byBlock = groupBy(added, (items) => {
    const anchor = anchorOf(items)
    return blockAround(anchor)[0] ?? anchor
  })
  return [...byBlock].flatMap(([anchor, some]) => {
    const typed = some.map((items) => ({
      ...sortable(items[0].specifier),
      text: statementFor(file, items, style),
      isLast: items[0].name === undefined && !items[0].isStar
    }))
    const sorted = typed.filter(({ isLast }) => !isLast)
    const last = typed.filter(({ isLast }) => isLast).map((one) => one.text)
    const lines = [...last, ...inSections<Sortable>(sorted, BLOCK_STYLE.orders[0], false)]
    const block = blockAround(anchor).map((one) => ({
      ...sortable(one.from.specifier),
      start: one.start,
      end: one.end
    }))
    const end = block.at(-1)
    if (anchor === undefined) return firstImports(file, text, LIST_STYLE, lines)
    if (end === undefined) return linesBelow(text, anchor, lines)
    if (anchor.from.form === "import" && some.every(([first]) => isExport(first)))
      return linesBelow(text, end, ["", ...lines])
    return [
      ...joinBlock<Sortable>(text, block, sorted, BLOCK_STYLE),
      ...(last.length > 0 ? [linesBelow(text, end, last)] : [])
    ]
  })
}

const add = async (
  view: View,
  file: string,
  wanted: ReadonlyArray<WantedImport>,
  { gone, respelled, model }: OtherEdits
): Promise<Array<Span>> => {
  const script = await readScript(view, file)
  const style = await styleOf(view, script, [model, ...wanted.map(({ like }) => like?.file)])
  const meanings = await Promise.all(
    script.statements.map(({ from }) =>
      meaningOf(view, file, respelled.find(({ start }) => start === from.start)?.text ?? from.specifier)
    )
  )
  const items = new Map<string, { readonly one: Spelled; readonly statement: Statement | undefined }>()
  for (const each of wanted) {
    const specifier = await specifierFor(view, file, each.source, each.like, model)
    const meaning = await meaningOf(view, file, specifier)
    const one = { ...each, specifier }
    const key = JSON.stringify([meaning, one.name, localOf(one), one.exported, one.isStar])
    const joinable = script.statements.filter(
      (own, at) => meanings[at] === meaning && canJoin(file, own, one, style, gone)
    )
    const statement = joinable.find(({ isTypeOnly }) => isTypeOnly) ?? joinable[0]
    if (!items.has(key) || !one.isType) items.set(key, { one, statement })
  }
  const byStatement = groupBy(items.values(), ({ statement }) => statement)
  const fresh = (byStatement.get(undefined) ?? []).map(({ one }) => one)
  const sharing = groupBy(fresh, (one) => {
    const isApart = one.isType && (!style.hasInlineTypes || isJavaScript(file))
    const isFirstDefault = one === fresh.find((other) => other.name === "default" && other.specifier === one.specifier)
    const canShare = isListed(one) || (isFirstDefault && !one.isType)
    return canShare ? JSON.stringify([one.specifier, isExport(one), isApart === true, one.attributes]) : one
  })
  return [
    ...[...byStatement].flatMap(([statement, some]) =>
      statement
        ? joinStatement(
            script.module.text,
            statement,
            some.map(({ one }) => one),
            style
          )
        : []
    ),
    ...placeStatements(script, [...sharing.values()], style)
  ]
}

/** The part of a comment that goes with its `@import`: all of it, if it holds nothing else. */
const rangeInComment = (text: string, statement: Range, comment: Range): Range => {
  const rest = text.slice(comment.start, statement.start) + text.slice(statement.end, comment.end)
  if (/^[\s/*;]*$/.test(rest)) return comment
  const line = { start: lineStart(text, statement.start), end: lineEnd(text, statement.end) }
  return contains(comment, line) && line.end < comment.end ? line : statement
}

/** Whether a file is a module only by its imports, so that its names would turn global without them. */
const needsExport = async (view: View, { module, declared }: Script): Promise<boolean> => {
  const { file, exports, text } = module
  if (!/\.tsx?$/.test(file) || exports.size > 0 || declared.length === 0 || /^export\b/m.test(text)) return false
  const folder = foldersAbove(file).find((one) => view.project.files.has(join(one, "package.json")))
  const { options } = (await view.configurations.governing(file)) ?? {}
  return (
    options?.moduleDetection !== ModuleDetectionKind.Force &&
    manifestIn(view.project, folder ?? "")["type"] !== "module"
  )
}

const remove = async (view: View, file: string, starts: ReadonlySet<number>): Promise<Array<Span>> => {
  const script = await readScript(view, file)
  const { text } = script.module
  const goes = (statement: Statement): boolean => statement.sites.every((site) => starts.has(startOf(site)))
  const parts = script.statements.flatMap((statement) => {
    const { from, braces } = statement
    const gone = new Set<Range>(from.names.filter(({ start }) => starts.has(start)))
    if (goes(statement) || gone.size === 0) return []
    const members = from.names.filter((item) => braces && contains(braces, item))
    const isEmptied = braces !== undefined && members.every((item) => gone.has(item))
    const clause = [...from.names.filter((item) => !members.includes(item)), ...(braces ? [braces] : [])]
    return [
      ...removeBareMembers(clause, isEmptied ? gone.add(braces) : gone),
      ...(braces && !isEmptied && members.some((item) => gone.has(item))
        ? removeMembers(text, LIST_STYLE, { ...braces, members }, gone)
        : [])
    ]
  })
  const whole = script.statements
    .filter(goes)
    .map((one) => (one.comment ? rangeInComment(text, one, one.comment) : one))
  const [first, ...others] = whole
  if (first && script.statements.every(goes) && (await needsExport(view, script))) {
    return [
      { start: first.start, end: first.end, text: `export {}${script.hasSemicolons ? ";" : ""}` },
      ...statementDeletions(text, others)
    ]
  }
  return [...parts, ...statementDeletions(text, whole)]
}

const typedImports = new WeakMap<View, Map<string, Promise<ReadonlyArray<ImportSite> | undefined>>>()

const parse = async (view: View, file: string, typed: string): Promise<Array<WantedImport> | undefined> => {
  const { api, project } = view
  const known = typedImports.get(view) ?? new Map<string, Promise<ReadonlyArray<ImportSite> | undefined>>()
  const reading =
    known.get(typed) ??
    withTree(api, project.absolute("typed.ts"), typed, (source) => {
      const statements = statementsIn(moduleOf(file, typed, source), source)
      const isSound = ({ from, start, end }: Statement): boolean =>
        typed[from.start - 1] === typed[from.end] &&
        /^import\s*["']|\bfrom\s*["']/.test(typed.slice(start, end)) &&
        from.names.every(({ local }) => local !== "")
      return statements.length > 0 && statements.length >= source.statements.length && statements.every(isSound)
        ? statements.flatMap(({ sites }) => sites)
        : undefined
    })
  typedImports.set(view, known.set(typed, reading))
  const resolver = resolverOf(view)
  const sourceOf = async (specifier: string): Promise<ImportSource> => {
    const path = project.fileOf(specifier)
    const found = await resolver.resolve(file, { form: "import", specifier })
    if (!isRelative(specifier) && project.files.has(path) && (found.kind !== "external" || specifier.includes("/")))
      return { file: path }
    const mayBePath = found.kind === "unknown" && specifier.includes("/")
    const meant = mayBePath
      ? fileOf(await resolver.resolve(project.fileOf("typed.ts"), { form: "path", specifier }))
      : undefined
    return meant === undefined ? { specifier } : { file: meant }
  }
  const sites = await reading
  return (
    sites &&
    Promise.all(
      sites.map(async (site) => ({ ...copyOf(site), like: undefined, source: await sourceOf(site.from.specifier) }))
    )
  )
}

const provides = async (view: View, { file, from, item }: ImportSite, wanted: WantedImport): Promise<boolean> =>
  item?.name === wanted.name &&
  item?.local === localOf(wanted) &&
  item?.exported === wanted.exported &&
  (from.form === "star") === (wanted.isStar === true) &&
  (await meaningOf(view, file, from.specifier)) ===
    (await meaningOf(view, file, await specifierFor(view, file, wanted.source, wanted.like)))

/** Why no import statement can be written into a file, if none can. */
const obstacleIn = ({ project }: View, { module: { file, imports }, statements, uses }: Script): string | undefined => {
  if (statements.some(({ comment }) => !comment)) return undefined
  if (!isScript(file)) return "This component has no import to put another beside."
  const isCommonJs =
    file.endsWith(".cjs") ||
    (/\.jsx?$/.test(file) &&
      !isEsPackage(project, file) &&
      (imports.some(({ form }) => form === "require") ||
        uses.some(({ name }) => name === "module" || name === "exports")))
  return isCommonJs ? "This is a CommonJS module, and only import statements are written." : undefined
}

export const importSyntax = (ask: <A>(question: (view: View) => Promise<A>) => Answer<A>): ImportSyntax => ({
  scopes: (files) => ask((view) => Promise.all(files.map((file) => scopeOf(view, file)))),
  parse: (file, typed) => ask((view) => parse(view, file, typed)),
  specifier: (file, source, like) => ask((view) => specifierFor(view, file, source, like)),
  provides: (site, wanted) => ask((view) => provides(view, site, wanted)),
  add: Effect.fnUntraced(function* (file, wanted, others) {
    const { obstacle, path } = yield* ask(async (view) => ({
      obstacle: obstacleIn(view, await readScript(view, file)),
      path: view.project.pathOf(file)
    }))
    if (obstacle) return yield* badArgument(`${path}: ${obstacle}`, "Write its import with replace or substitute.")
    return yield* ask((view) => add(view, file, wanted, others))
  }),
  remove: (file, starts) => ask((view) => remove(view, file, starts))
})
