/** One move of declarations between two files: what goes, and the edits that are collected for it. */
import * as Effect from "effect/Effect"
import type { Code, DeclarationSyntax } from "../../code/code.ts"
import type { ImportEdits } from "../../code/import-edits.ts"
import type { Mention } from "../../code/leftovers.ts"
import { bindingsOf, type Meaning, Meanings, scopeOf } from "../../code/meanings.ts"
import { WHOLE } from "../../code/module.ts"
import { listed, type Place } from "../../code/places.ts"
import type { ImportSite, Reference, Scope, WantedImport } from "../../code/scope.ts"
import type { FileSpan } from "../../code/stage.ts"
import { declarationSyntaxOf, type Laid, laidOut, type Passage, within } from "../../code/statements.ts"
import type { Export } from "../../code/top-level.ts"
import { badArgument, type Problem, Refusal } from "../../model/diagnostic.ts"
import { quoted } from "../../model/names.ts"
import type { Range } from "../../text/offsets.ts"

export interface Side extends Laid {
  readonly file: string
  readonly text: string
  readonly scope: Scope
}

const sideOf = Effect.fnUntraced(function* (code: Code, file: string) {
  const scope = yield* scopeOf(code, file)
  return { ...(yield* laidOut(code, file)), file, text: scope.module.text, scope } satisfies Side
})

/** The offsets of a statement's whole lines. */
export const rangeOf = ({ outline: { lines } }: Side, { from, to }: Pick<Passage, "from" | "to">): Range => ({
  start: lines.start(from),
  end: lines.start(to)
})

export const referencesIn = (side: Side, passages: Iterable<Passage>): Array<Reference> =>
  [...passages].flatMap((passage) => within(side.scope.references, rangeOf(side, passage)))

/** Some statements with the ambient declarations that they need, in order. */
const withAmbient = (side: Side, passages: ReadonlyArray<Passage>): Array<Passage> => {
  const isOwn = (name: string): boolean => !side.exports.some(({ local }) => local === name)
  const ambient = side.statements.filter(({ isAmbient, declares }) => isAmbient && declares.every(isOwn))
  const reached = new Set(passages)
  for (const passage of ambient.length > 0 ? reached : []) {
    const names = new Set(referencesIn(side, [passage]).map(({ name }) => name))
    for (const one of ambient) if (one.declares.some((name) => names.has(name))) reached.add(one)
  }
  return side.statements.filter((one) => reached.has(one))
}

interface FileEdits extends ImportEdits {
  readonly add: Array<WantedImport>
  readonly remove: Array<ImportSite>
  readonly retarget: Array<NonNullable<ImportEdits["retarget"]>[number]>
}

/** Every place is one of `code`'s project. */
export class Move {
  readonly code: Code
  readonly syntax: DeclarationSyntax
  readonly meanings: Meanings
  readonly source: Side
  readonly target: Side
  /** The source goes as a whole. */
  readonly isMerge: boolean
  /** The statements that leave the source, in order, and the names that they declare. */
  readonly moved: ReadonlySet<Passage>
  readonly names: ReadonlySet<string>
  /** Those of `moved` that the source keeps too: it still needs them, and they cannot be imported. */
  readonly copied: ReadonlySet<Passage>
  /** The uses of top-level names and globals in the moved code, and in the code that stays. */
  readonly going: ReadonlyArray<Reference>
  readonly staying: ReadonlyArray<Reference>

  /** Code outside the project may import the source, or pytest may look into it. */
  isPublic = false
  /** The moved names that the target has an identical declaration of. */
  readonly twins = new Set<string>()
  /** What importers ask of the source, with the name to ask of the target instead. */
  readonly offered = new Map<string, string>()
  /** Those of `offered` that the source must go on offering. */
  readonly kept = new Set<string>()
  /** The names that something patches or assigns through the source, which still reads them. */
  readonly pinned = new Set<string>()
  /** The uses that get another name, by `keyOf` their place. */
  readonly renamed = new Map<string, string>()
  /** A span inside the moved code goes along with it. */
  readonly spans: Array<FileSpan> = []
  readonly imports = new Map<string, FileEdits>()
  readonly offers: Array<Export & { readonly file: string }> = []
  readonly withdrawn: Array<Place> = []
  readonly mentions: Array<Mention> = []
  readonly problems: Array<Problem> = []

  constructor(code: Code, syntax: DeclarationSyntax, sides: readonly [Side, Side], moved: Array<Passage> | undefined) {
    const [source, target] = sides
    this.code = code
    this.syntax = syntax
    this.meanings = new Meanings(code)
    this.source = source
    this.target = target
    this.isMerge = moved === undefined
    this.moved = new Set(moved ?? source.statements.filter(({ kind }) => !/preamble|import|exports/.test(kind)))
    this.names = new Set([...this.moved].flatMap(({ declares }) => declares))
    this.going = referencesIn(source, this.moved)
    const left = moved ? source.statements.filter((one) => !this.moved.has(one)) : []
    this.copied = new Set(withAmbient(source, left).filter((one) => this.moved.has(one)))
    const going = new Set(
      referencesIn(
        source,
        [...this.moved].filter((one) => !this.copied.has(one))
      )
    )
    this.staying = this.isMerge ? [] : source.scope.references.filter((reference) => !going.has(reference))
  }

  importsOf(file: string): FileEdits {
    const edits = this.imports.get(file) ?? { add: [], remove: [], retarget: [], model: this.source.file }
    this.imports.set(file, edits)
    return edits
  }

  /** Whether an offset of the source is in the code that moves. */
  takes(offset: number): boolean {
    const line = this.source.outline.lines.indexAt(offset)
    return this.source.statements.some((one) => one.from <= line && line < one.to && this.moved.has(one))
  }

  isMoved({ file, name, isOwn }: Meaning): boolean {
    return isOwn && file === this.source.file && (this.names.has(name) || (this.isMerge && name === WHOLE))
  }

  /** Where what a name means is declared afterwards. */
  forward(meaning: Meaning): Meaning {
    return this.isMoved(meaning) ? { ...meaning, file: this.target.file } : meaning
  }

  /** Whether a name of the source declares nothing but a type. */
  isType(local: string): boolean {
    const bindings = bindingsOf(this.source.scope, local)
    return bindings.length > 0 && bindings.every(({ isType, site }) => isType ?? site?.isType)
  }

  /** Such as "a.ts:3,9". */
  where(file: string, places: ReadonlyArray<Pick<Range, "start">>): string {
    return listed(
      this.code.project,
      places.map(({ start }) => ({ file, start })).sort((a, b) => a.start - b.start)
    )
  }

  conflict(message: string): void {
    const hint = "Rename one of the two in the same batch, or choose another file."
    this.problems.push({ code: "NAME_CONFLICT", message, hint })
  }
}

/** The statements that declare `names`, or why they cannot leave alone. */
const select = (code: Code, source: Side, names: ReadonlyArray<string>): Array<Passage> | Refusal => {
  const wanted = new Set(names)
  const moved = source.statements.filter(
    ({ kind, declares, completes }) =>
      (kind === "declaration" && declares.some((name) => wanted.has(name))) || wanted.has(completes ?? "")
  )
  const declared = new Set(moved.flatMap(({ declares }) => declares))
  const missing = names.filter((name) => !declared.has(name)).map(quoted)
  if (missing.length > 0) {
    const hint = "Name top-level declarations. For a member or a statement, use replace with move_to."
    return badArgument(`No declaration at the top level makes ${missing.join(", ")}.`, hint)
  }
  const others = [...declared].filter((name) => !wanted.has(name) && name !== "_")
  const shared = moved.find(({ sharesLine, declares }) => sharesLine || declares.some((name) => others.includes(name)))
  if (shared === undefined) return withAmbient(source, moved)
  const place = listed(code.project, [{ file: source.file, start: shared.start }])
  return others.length > 0
    ? badArgument(
        `The same statement (${place}) declares ${others.join(", ")} too.`,
        "Add those to symbols, or split it with an edit in this batch."
      )
    : badArgument(
        `The declaration shares its line (${place}) with other code.`,
        "Split the line with an edit in this batch."
      )
}

/** Without `names` the whole module moves. */
export const makeMove = Effect.fnUntraced(function* (
  code: Code,
  from: string,
  to: string,
  names?: ReadonlyArray<string>
) {
  const sides = [yield* sideOf(code, from), yield* sideOf(code, to)] as const
  const moved = names && select(code, sides[0], names)
  return moved instanceof Refusal ? yield* moved : new Move(code, yield* declarationSyntaxOf(code), sides, moved)
})
