/** Writes and removes Python's import statements, as the file does. */
import * as Effect from "effect/Effect"
import type { Answer, ImportSyntax, OtherEdits } from "../../code/code.ts"
import {
  byCodePoint,
  firstImports,
  ignoringCase,
  inSections,
  joinBlock,
  joinList,
  linesBelow,
  type NewStatement,
  type Order,
  type Sortable,
  statementDeletions
} from "../../code/import-layout.ts"
import { WHOLE } from "../../code/module.ts"
import { linesOf } from "../../code/places.ts"
import type { Project } from "../../code/project.ts"
import { copyOf, type ImportSite, type ImportSource, startOf, type WantedImport } from "../../code/scope.ts"
import { mapFiles } from "../../model/concurrency.ts"
import { badArgument, type Refusal } from "../../model/diagnostic.ts"
import { groupBy } from "../../model/group.ts"
import { indentBefore } from "../../text/layout.ts"
import { contains, lineEnd, type Range } from "../../text/offsets.ts"
import { indentationOf } from "../../text/shift.ts"
import type { Span } from "../../text/splice.ts"
import { isPackageFile } from "./layout.ts"
import { pythonModules } from "./modules.ts"
import { isStandard, leadingDots, type Resolver, resolverOf } from "./resolver.ts"
import {
  type Block,
  isImport,
  onlyBinds,
  ownersOf,
  type Placed,
  placedOf,
  pythonSources,
  type Source,
  type Statement
} from "./scope.ts"
import { specifierFor } from "./specifiers.ts"
import { directiveOf, itemText, LIST_STYLE, removals, statementsFor, type Wanted } from "./statements.ts"
import { boundName, fullName, type ImportStatement } from "./syntax.ts"

type Named = Pick<Wanted, "name">

/** isort puts constants first, then classes, then the rest. */
const caseRank = ({ name }: Named): number =>
  name.length > 1 && name === name.toUpperCase() ? 0 : /^\p{Lu}/u.test(name) ? 1 : 2

const byKind: Order<Named> = (a, b) => caseRank(a) - caseRank(b) || ignoringCase(a.name, b.name)

const ITEM_ORDERS: ReadonlyArray<Order<Named>> = [
  byKind,
  (a, b) => ignoringCase(a.name, b.name),
  (a, b) => byCodePoint(a.name, b.name)
]

interface Line extends Sortable, Named {
  readonly isFrom: boolean
}

const byModule: Order<Line> = (a, b) =>
  leadingDots(b.specifier) - leadingDots(a.specifier) || ignoringCase(a.specifier, b.specifier)

const BLOCK_STYLE = {
  orders: ITEM_ORDERS.flatMap((byName): Array<Order<Line>> => [
    (a, b) => Number(a.isFrom) - Number(b.isFrom) || byModule(a, b) || byName(a, b),
    (a, b) => byModule(a, b) || Number(a.isFrom) - Number(b.isFrom) || byName(a, b)
  ]),
  isSpaced: true
}

/** The sections, as isort has them. */
const [FUTURE, STANDARD, LIBRARY, OWN, RELATIVE] = [0, 1, 2, 3, 4]

/** An item as the file is to spell it, with the wish that it comes from. */
type Spelled = Wanted & { readonly wanted: WantedImport }

/** The imports of one file. */
class Writer {
  readonly #resolver: Resolver
  readonly #source: Source
  readonly #file: string
  readonly #text: string
  readonly #others: OtherEdits

  constructor(resolver: Resolver, source: Source, others: OtherEdits) {
    this.#resolver = resolver
    this.#source = source
    this.#file = source.scope.module.file
    this.#text = source.syntax.text
    this.#others = others
  }

  /** Nothing if no import can name the module. */
  spell(wanted: WantedImport): Spelled | undefined {
    const { source, name = WHOLE, like, exported, isStar } = wanted
    const local = wanted.local ?? exported
    const model = placedOf(like)
    const isPlain = name === WHOLE && !isStar && (local === undefined || (model !== undefined && !model.imported.from))
    const module = specifierFor(this.#resolver, this.#file, source, like, this.#others.model, isPlain)
    if (module === undefined) return undefined
    const marksExports = (): boolean =>
      wanted.local !== undefined ||
      this.#file.endsWith(".pyi") ||
      this.#source.syntax.imports.some(({ items }) => items.some((item) => item.alias === item.name))
    const aliasFor = (own: string): string | undefined =>
      local !== own || model?.item.alias === own || (exported !== undefined && marksExports()) ? local : undefined
    if (isStar || name !== WHOLE) return { module, name, alias: aliasFor(name), wanted }
    const cut = module.lastIndexOf(".") + 1
    const leaf = module.slice(cut)
    const isFrom =
      module.startsWith(".") ||
      (cut > 0 &&
        local !== undefined &&
        "file" in source &&
        (model ? model.imported.from !== undefined || model.item.alias === undefined : local === leaf))
    if (!isFrom || local === boundName({ name: module }))
      return { module: "", name: module, alias: aliasFor(boundName({ name: module })), wanted }
    return {
      module: module.slice(0, Math.max(leadingDots(module), cut - 1)),
      name: leaf,
      alias: aliasFor(leaf),
      wanted
    }
  }

  #meaningOf(name: string): string {
    const place = this.#resolver.locate(this.#file, name)?.place
    return place === undefined ? name : `/${place}`
  }

  /** Whether an item of the file is the same as one that is spelled. */
  isSame({ imported, item }: Placed, one: Wanted): boolean {
    const isPlain = (from: string | undefined, { name, alias }: Pick<Wanted, "name" | "alias">): boolean =>
      !from && alias === undefined && name.includes(".")
    return (
      boundName(item) === boundName(one) &&
      isPlain(imported.from?.name, item) === isPlain(one.module, one) &&
      this.#meaningOf(fullName(imported.from?.name, item.name)) ===
        this.#meaningOf(fullName(one.module || undefined, one.name))
    )
  }

  #lineOf(module: string, name: string): Line {
    const specifier = module || name
    const first = boundName({ name: specifier })
    const isOwn = this.#resolver.locate(this.#file, specifier) !== undefined
    const section =
      specifier === "__future__"
        ? FUTURE
        : first === ""
          ? RELATIVE
          : isOwn
            ? OWN
            : isStandard(first, undefined)
              ? STANDARD
              : LIBRARY
    return { specifier, section, isFrom: module !== "", name }
  }

  #moduleOf({ from }: ImportStatement): string {
    return this.#others.respelled.find(({ start }) => start === from?.start)?.text ?? from?.name ?? ""
  }

  #importsIn({ statements }: Block): Array<ImportStatement> {
    const starts = new Set(statements.map(({ start }) => start))
    return this.#source.syntax.imports.filter(({ start }) => starts.has(start))
  }

  /** Whether the file gives each name a statement of its own. */
  #isOneALine(): boolean {
    const froms = this.#source.syntax.imports.filter(({ from, scope }) => from && !scope.parent)
    const shown =
      froms.length > 0 || this.#others.model === undefined
        ? froms
        : this.#resolver.syntaxOf(this.#others.model).imports.filter(({ from }) => from)
    const blockOf = ({ start }: Range): number | undefined =>
      this.#source.outline.statements.get(start)?.block.header.start
    return (
      shown.every(({ items }) => items.length === 1) &&
      groupBy(shown, (one) => `${blockOf(one)} ${one.from?.name}`).size < shown.length
    )
  }

  #statementsFor(items: ReadonlyArray<Spelled>): Array<NewStatement<Line>> {
    const isOneALine = this.#isOneALine()
    const groups = groupBy(items.toSorted(byKind), (one) =>
      one.module === "" || one.name === WHOLE || isOneALine ? one : one.module
    )
    return Array.from(groups.values(), (group) => {
      const [{ module, name, wanted }] = group
      const model = placedOf(wanted.like)
      const directive = model ? directiveOf(model.source.syntax.text, model.imported) : ""
      return { ...this.#lineOf(module, name), text: statementsFor(module, group).join("") + directive }
    })
  }

  /** Whether a statement is there to load a module, which later ones may need, since nothing uses it. */
  #isBarrier(statement: ImportStatement): boolean {
    const { bindings, references } = this.#source.scope
    const own = bindings.filter(
      ({ site, start }) => site && contains(statement, site.from) && !this.#others.gone.has(start)
    )
    const { section, isFrom } = this.#lineOf(this.#moduleOf(statement), statement.items[0]?.name ?? "")
    const place = this.#resolver.locate(
      this.#file,
      fullName(statement.from?.name, statement.items[0]?.name ?? "")
    )?.place
    const isModule =
      !isFrom ||
      (place === undefined
        ? directiveOf(this.#text, statement) !== ""
        : this.#resolver.isModule(this.#file, place) && !isPackageFile(this.#file))
    return (
      section > STANDARD &&
      isModule &&
      own.length > 0 &&
      !references.some((one) => one.bindings.some((binding) => own.includes(binding)))
    )
  }

  /** The runs of imports that open a block, which other statements part. Those below a definition are late on purpose. */
  #runsIn(block: Block): Array<Array<ImportStatement>> {
    const imports = new Map(this.#importsIn(block).map((one) => [one.start, one]))
    const runs: Array<Array<ImportStatement>> = [[]]
    for (const statement of block.statements) {
      if (statement.type.endsWith("_definition") && !block.owner) break
      const imported = imports.get(statement.start)
      if (imported) runs.at(-1)?.push(imported)
      else runs.push([])
    }
    return runs.filter((run) => run.length > 0)
  }

  /** The run that takes a new import. A module of the project may need what the code between two runs sets up. */
  #runFor(
    runs: ReadonlyArray<ReadonlyArray<ImportStatement>>,
    one: Spelled
  ): ReadonlyArray<ImportStatement> | undefined {
    const beside = runs.find((run) => run.some(({ start }) => start === one.wanted.beside?.from.statement.start))
    const use = this.#source.scope.references.find(({ name, runsOnLoad }) => runsOnLoad && name === boundName(one))
    const early = runs.filter(([first]) => (first?.start ?? 0) < (use?.start ?? Infinity))
    const { section } = this.#lineOf(one.module, one.name)
    const opening = this.#source.outline.top.statements.find(({ type }) => type !== "string")
    if (section === FUTURE) return runs.find(([first]) => first?.start === opening?.start)
    const loading = early.find((run) => run.some((statement) => statement.from?.name === one.module))
    return beside ?? loading ?? (section === STANDARD ? early[0] : early.at(-1))
  }

  #intoRun(run: ReadonlyArray<ImportStatement>, items: ReadonlyArray<Spelled>): Array<Span> {
    const text = this.#text
    const isOneALine = this.#isOneALine()
    const byStatement = groupBy(items, ({ module, name }) =>
      module === "" || name === WHOLE || isOneALine
        ? undefined
        : run.find(
            (one) =>
              one.from &&
              one.items[0]?.name !== WHOLE &&
              this.#meaningOf(this.#moduleOf(one)) === this.#meaningOf(module)
          )
    )
    const joined = [...byStatement].flatMap(([statement, some]) =>
      statement
        ? joinList<Named>(
            text,
            LIST_STYLE,
            statement.items,
            some.map((one) => ({ name: one.name, text: itemText(one) })),
            ITEM_ORDERS
          ).map((span) => (text[statement.end - 1] === ")" ? span : onOneLine(span)))
        : []
    )
    const fresh = groupBy(this.#statementsFor(byStatement.get(undefined) ?? []), ({ section }) => section <= STANDARD)
    const lines = run.map((one) => ({
      ...this.#lineOf(this.#moduleOf(one), one.items[0]?.name ?? ""),
      start: one.start,
      end: one.end
    }))
    const cut = fresh.has(false) ? run.findLastIndex((one) => this.#isBarrier(one)) : -1
    const place = (block: typeof lines, added: ReadonlyArray<NewStatement<Line>> = []): Array<Span> =>
      joinBlock<Line>(text, block, added, { ...BLOCK_STYLE, isSpaced: indentBefore(text, run[0]?.start ?? 0) === "" })
    const barrier = run[cut]
    if (barrier === undefined) return [...joined, ...place(lines, [...fresh.values()].flat())]
    const below = inSections(fresh.get(false) ?? [], BLOCK_STYLE.orders[0], false)
    return [
      ...joined,
      ...place(lines, fresh.get(true)),
      ...(cut + 1 < run.length ? place(lines.slice(cut + 1), fresh.get(false)) : [linesBelow(text, barrier, below)])
    ]
  }

  #indent(): string {
    const file = /^[ \t]+\S/m.test(this.#text) ? this.#file : (this.#others.model ?? this.#file)
    return indentationOf(linesOf(this.#resolver.project, file), file).unit
  }

  /** A guard of another file, with only what binds the names of `items`: their imports, and the stand-ins for those. */
  #copyOfGuard({ syntax }: Source, guard: Statement, items: ReadonlyArray<Spelled>): Array<string> {
    const names = new Set(items.map(boundName))
    const unit = this.#indent()
    const linesFor = (statement: Statement): Array<string> => {
      const own = items.filter(({ wanted }) => placedOf(wanted.like)?.statement === statement)
      if (isImport(statement)) return this.#statementsFor(own).map(({ text }) => text)
      if (statement.type === "raise_statement" || names.has(statement.target ?? "")) {
        const indent = indentBefore(syntax.text, statement.start) ?? ""
        const lines = syntax.text.slice(statement.start, lineEnd(syntax.text, statement.end)).split(/\r?\n/)
        return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
      }
      const bodies = statement.type.endsWith("_definition")
        ? []
        : statement.blocks.map(({ statements }) => statements.flatMap(linesFor))
      if (bodies.every((body) => body.length === 0)) return []
      return statement.blocks.flatMap(({ header }, at) => [
        syntax.text.slice(header.start, header.end),
        ...(bodies[at]?.length ? bodies[at] : ["pass"]).map((line) => line && unit + line)
      ])
    }
    return linesFor(guard)
  }

  /** What the file calls `TYPE_CHECKING`, if it has a name for that. */
  #typeChecking(): string | undefined {
    const staying = this.#source.scope.sites.filter(
      (site) => site.nesting === undefined && !this.#others.gone.has(startOf(site))
    )
    const typing = staying.filter(({ from }) => from.specifier === "typing")
    const whole = typing.find(({ item }) => item?.name === WHOLE)?.item?.local
    return typing.find(({ item }) => item?.name === "TYPE_CHECKING")?.item?.local ?? (whole && `${whole}.TYPE_CHECKING`)
  }

  add(all: ReadonlyArray<Spelled>): Array<Span> {
    const { top } = this.#source.outline
    const forTypes = top.statements.flatMap(({ blocks: [first] }) =>
      first?.isForTypes && this.#runsIn(first).length > 0 ? first : []
    )[0]
    const isRepeat = (one: Spelled, other: Spelled): boolean =>
      itemText(one) === itemText(other) &&
      one.module === other.module &&
      guardOf(one.wanted) === undefined &&
      besideOf(one.wanted) === besideOf(other.wanted)
    const ordered = all.toSorted((a, b) => Number(a.wanted.isType ?? false) - Number(b.wanted.isType ?? false))
    const items = ordered.filter((one, at) => !ordered.slice(0, at).some((other) => isRepeat(one, other)))
    const homes = groupBy(
      items,
      ({ wanted }) => besideOf(wanted) ?? guardOf(wanted) ?? (wanted.isType ? (forTypes ?? "types") : top)
    )

    const guards: Array<string> = []
    const plain: Array<Spelled> = [...(homes.get(top) ?? [])]
    const spans: Array<Span> = []
    for (const [home, some] of homes) {
      const model = placedOf(some[0].wanted.like)
      if (home === "types") {
        const name = this.#typeChecking()
        const isComing = plain.some((one) => one.name === "TYPE_CHECKING")
        if (!name && !isComing)
          plain.push({ module: "typing", name: "TYPE_CHECKING", alias: undefined, wanted: some[0].wanted })
        const lines = inSections(this.#statementsFor(some), BLOCK_STYLE.orders[0], true)
        guards.push("", `if ${name ?? "TYPE_CHECKING"}:`, ...lines.map((line) => line && this.#indent() + line))
      } else if ("blocks" in home) guards.push("", ...(model ? this.#copyOfGuard(model.source, home, some) : []))
      else if (home !== top) {
        const runs = this.#runsIn(home)
        for (const [run, own] of groupBy(some, (one) => this.#runFor(runs, one) ?? runs[0]))
          spans.push(...this.#intoRun(run ?? [], own))
      }
    }
    const runs = this.#runsIn(top)
    const late = this.#importsIn(top)
      .filter((one) => !runs.some((run) => run.includes(one)))
      .map((one) => [one])
    const byRun = groupBy(
      plain,
      (one) => late.find(([own]) => own?.start === one.wanted.beside?.from.statement.start) ?? this.#runFor(runs, one)
    )
    for (const [run, some] of byRun) if (run) spans.push(...this.#intoRun(run, some))
    const first = inSections(this.#statementsFor(byRun.get(undefined) ?? []), BLOCK_STYLE.orders[0], true)
    const last = runs[0]?.at(-1)
    const lines = last ? first : [...first, ...guards.slice(first.length > 0 ? 0 : 1)]
    if (lines.length > 0)
      spans.push(
        firstImports(this.#file, this.#text, LIST_STYLE, lines, (code) =>
          /^(?:@|(?:async|def|class)\b)/.test(code) ? 2 : 1
        )
      )
    if (last && guards.length > 0) spans.push({ ...linesBelow(this.#text, last, guards), order: 1 })
    return spans
  }
}

/** Without brackets, a line of its own would need a backslash. */
const onOneLine = (span: Span): Span => ({ ...span, text: span.text.replace(/\n\s*/g, " ") })

/** The nested block of this file that a wanted import goes into. */
const besideOf = ({ beside }: WantedImport): Block | undefined =>
  beside?.nesting ? placedOf(beside)?.statement.block : undefined

/** The `try` or `if` that a wanted import is to be copied with. */
const guardOf = ({ like, beside }: WantedImport): Statement | undefined => {
  const statement = like?.nesting === "guard" && !beside ? placedOf(like)?.statement : undefined
  const outermost = statement && ownersOf(statement).at(-1)
  return statement?.block.isForTypes && outermost?.blocks.length === 1 ? undefined : outermost
}

/** The imports that the conditions of the guards need, as `sys` for `sys.version_info`, or a name that is no import. */
const neededByGuards = (wanted: ReadonlyArray<WantedImport>): Array<ImportSite | string> =>
  wanted.flatMap((one) => {
    const placed = guardOf(one) && placedOf(one.like)
    const headers = placed ? ownersOf(placed.statement).flatMap(({ blocks }) => blocks.map(({ header }) => header)) : []
    const used = placed?.source.scope.references.filter((reference) =>
      headers.some((header) => contains(header, reference))
    )
    return used?.flatMap(({ bindings }) => bindings.slice(0, 1).map(({ site, name }) => site ?? name)) ?? []
  })

const remove = ({ syntax, scope, outline }: Source, starts: ReadonlySet<number>): Array<Span> => {
  const { text } = syntax
  const leaving = scope.sites.filter((site) => starts.has(startOf(site)))
  const names = new Set(leaving.map(({ item }) => item?.local ?? ""))
  const spans: Array<Span> = []
  const gone = new Map<Statement, Range>()
  for (const [imported, own] of groupBy(
    leaving.flatMap((site) => placedOf(site) ?? []),
    (one) => one.imported
  )) {
    if (own.length === imported.items.length) gone.set(own[0].statement, imported)
    else spans.push(...removals(text, imported, new Set(own.map(({ item }) => item))))
  }
  const holdsImport = (statement: Statement): boolean =>
    !gone.has(statement) &&
    (isImport(statement) || statement.blocks.some(({ statements }) => statements.some(holdsImport)))
  const isSpent = (owner: Statement): boolean =>
    /^(?:if|try)_/.test(owner.type) &&
    !holdsImport(owner) &&
    onlyBinds(owner, names) &&
    !/\(|:=/.test(
      owner.blocks
        .map(({ header }) => text.slice(header.start, header.end))
        .filter((header) => !header.includes("version_info") && !header.startsWith("except"))
        .join()
    )
  // A guard goes with the last of its imports. The loop also meets what it adds.
  for (const {
    block: { owner }
  } of gone.keys())
    if (owner && isSpent(owner)) gone.set(owner, owner)
  const outermost = [...gone].filter(([statement]) => !ownersOf(statement).some((owner) => gone.has(owner)))
  const deleted = [...groupBy(outermost, ([{ block }]) => block)].flatMap(([block, some]) => {
    const isEmptied = block !== outline.top && some.length === block.statements.length
    if (isEmptied) spans.push({ start: some[0][1].start, end: some[0][1].end, text: "pass" })
    return some.slice(isEmptied ? 1 : 0).map(([, range]) => range)
  })
  return [...spans, ...statementDeletions(text, deleted)]
}

const NO_OTHER_EDITS: OtherEdits = { gone: new Set(), respelled: [], model: undefined }

const unnamed = (project: Project, file: string): Refusal =>
  badArgument(
    `No import in ${project.pathOf(file)} can name that module.`,
    "Choose a path whose names are Python identifiers, and that hides no other module."
  )

const typedProjects = new WeakMap<Project, Map<string, Project>>()

export const importSyntax = (project: Project): ImportSyntax => {
  const sourcesIn = (state: Project, files: ReadonlyArray<string>): Answer<Array<Source>> =>
    Effect.flatMap(
      Effect.all([resolverOf(state), pythonSources, pythonModules(state).read(files)]),
      ([resolver, sourceOf, modules]) =>
        mapFiles(modules, (module) => sourceOf(state, module, resolver.syntaxOf(module.file)))
    )
  const writerFor = Effect.fnUntraced(function* (file: string, others: OtherEdits = NO_OTHER_EDITS) {
    const [source] = yield* sourcesIn(project, [file])
    return source ? new Writer(yield* resolverOf(project), source, others) : yield* unnamed(project, file)
  })

  return {
    scopes: (files) => Effect.map(sourcesIn(project, files), (sources) => sources.map(({ scope }) => scope)),
    parse: Effect.fnUntraced(function* (file, typed) {
      const states = typedProjects.get(project) ?? new Map<string, Project>()
      const state = states.get(typed) ?? project.withTexts([["typed.py", typed.trim()]])
      typedProjects.set(project, states.set(typed, state))
      const [source] = yield* sourcesIn(state, ["typed.py"])
      const statements = source?.outline.top.statements ?? []
      const isGuard = ({ blocks }: Statement): boolean =>
        blocks.length === 1 && blocks.every((one) => one.isForTypes && one.statements.every(isImport))
      if (!source?.scope.sites.length || !statements.every((one) => isImport(one) || isGuard(one))) return undefined
      // The grammar passes over what it cannot read, so each statement must hold nothing but its parts.
      const isSound = ({ start, end, from, items }: ImportStatement): boolean =>
        source.syntax.text.slice(start, end).replace(/#.*|[\s\\(),]/g, "") ===
        `${from ? `from${from.name}` : ""}import${items.map(itemText).join("")}`.replaceAll(" ", "")
      if (!source.syntax.imports.every(isSound)) return undefined
      const resolver = yield* resolverOf(project)
      const sourceOf = ({ from: { specifier, start }, item }: ImportSite): ImportSource => {
        const place =
          specifier.startsWith(".") || start === item?.start ? undefined : resolver.locate(file, specifier)?.place
        const meant = place === undefined ? undefined : resolver.fileAt(place)
        return meant === undefined ? { specifier } : { file: meant }
      }
      return source.scope.sites.map((site) => {
        const { name, alias } = placedOf(site)?.item ?? {}
        return {
          ...copyOf(site),
          like: undefined,
          source: sourceOf(site),
          exported: alias === name ? alias : undefined,
          isDirective: site.from.specifier === "__future__"
        }
      })
    }),
    specifier: (file, source, like) =>
      Effect.flatMap(resolverOf(project), (resolver) => {
        const specifier = specifierFor(resolver, file, source, like)
        return specifier === undefined ? Effect.fail(unnamed(project, file)) : Effect.succeed(specifier)
      }),
    provides: (site, wanted) =>
      Effect.map(writerFor(site.file), (writer) => {
        const [placed, spelled] = [placedOf(site), writer.spell(wanted)]
        return placed !== undefined && spelled !== undefined && writer.isSame(placed, spelled)
      }),
    add: Effect.fnUntraced(function* (file, wanted, others) {
      const writer = yield* writerFor(file, others)
      const [own] = yield* sourcesIn(project, [file])
      const all = [...wanted]
      for (const needed of neededByGuards(wanted)) {
        if (own?.syntax.module.bindings.has(typeof needed === "string" ? needed : (needed.item?.local ?? ""))) continue
        if (typeof needed !== "string") all.push({ ...copyOf(needed), like: undefined })
        else
          return yield* badArgument(
            `An import that ${project.pathOf(file)} needs is guarded by ${needed}, which it does not have.`,
            `Bring ${needed} there too.`
          )
      }
      const spelled = all.flatMap((one) => writer.spell(one) ?? [])
      return spelled.length < all.length ? yield* unnamed(project, file) : writer.add(spelled)
    }),
    remove: (file, starts) =>
      Effect.map(sourcesIn(project, [file]), (sources) => sources.flatMap((source) => remove(source, starts)))
  }
}
