/**
 * Which members of Python classes override one another. Pyright has no request for that, so it is shown the statement
 * `(Base).name` above each `class Sub(Base)`, and asked where that name is defined.
 */
import * as Effect from "effect/Effect"
import { Refusal } from "../../model/diagnostic.ts"
import { type Match, type Range, type Rule, scan } from "../../syntax/ast-grep.ts"
import { lineStart } from "../../text/offsets.ts"
import { asWords, filesMatching } from "../candidates.ts"
import type { Document } from "../document.ts"
import { EditedDocument } from "../edited.ts"
import { wordsOf } from "../names.ts"
import type { Location } from "../server.ts"
import { isForeign, type Occurrence, type Search, type Step } from "./search.ts"

/** The declarations of a name in one class, with those that the class inherits. */
export interface Family {
  readonly members: ReadonlyArray<Occurrence>
  /** The files outside the project that it inherits from. */
  readonly foreign: ReadonlyArray<string>
  readonly isProtocol: boolean
}

const IN_CLASS: Rule = { kind: "block", inside: { kind: "class_definition" } }

const RULES: Record<string, Rule> = {
  class: { kind: "class_definition" },
  decorated: { kind: "decorated_definition", has: { kind: "class_definition" } },
  function: { kind: "function_definition" },
  base: {
    any: [{ kind: "identifier" }, { kind: "attribute" }, { kind: "subscript" }, { kind: "call" }],
    inside: { kind: "argument_list", inside: { kind: "class_definition" } }
  },
  method: { kind: "identifier", inside: { kind: "function_definition", field: "name" } },
  field: {
    kind: "identifier",
    inside: { kind: "assignment", field: "left", inside: { kind: "expression_statement", inside: IN_CLASS } }
  },
  attribute: {
    kind: "identifier",
    inside: {
      kind: "attribute",
      field: "attribute",
      has: { field: "object", regex: "^(self|cls)$" },
      inside: { any: [{ kind: "assignment", has: { field: "left", kind: "attribute" } }, { kind: "pattern_list" }] }
    }
  },
  parameter: {
    kind: "identifier",
    nthChild: 1,
    inside: { any: ["typed_parameter", "default_parameter", "typed_default_parameter"].map((kind) => ({ kind })) }
  },
  bareParameter: { kind: "identifier", inside: { kind: "parameters" } }
}

interface PythonClass {
  readonly document: Document
  readonly name: string
  /** Where its statement starts, with the decorators. */
  readonly start: number
  readonly bases: Array<Range>
  /** Its own declarations of the name. */
  readonly own: Array<Occurrence>
  /** The parameters that have the name, by their method. */
  readonly parameters: Map<string, Array<Occurrence>>
}

interface Scope extends Range {
  readonly owner: PythonClass | undefined
  readonly isClass: boolean
  method?: Occurrence & { readonly name: string }
}

/** `parametersOf` gets, under the offset of each method's name, its parameters that have the name. */
const classesIn = (
  document: Document,
  matches: ReadonlyArray<Match>,
  name: string,
  parametersOf: Map<number, Occurrence>
) => {
  const classes: Array<PythonClass> = []
  const scopes: Array<Scope> = []
  const decorated = matches.filter(({ rule }) => rule === "decorated")
  for (const { rule, start, end } of matches) {
    while ((scopes.at(-1)?.end ?? Infinity) <= start) scopes.pop()
    const scope = scopes.at(-1)
    const text = rule === "class" || rule === "function" ? "" : document.text.slice(start, end)
    if (rule === "class") {
      const statement = decorated.findLast(
        (one) => one.end === end && one.start < start && one.start > (scope?.start ?? -1)
      )
      const owner: PythonClass = {
        document,
        name: wordsOf(document.text.slice(start, start + 200))[1] ?? "",
        start: statement?.start ?? start,
        bases: [],
        own: [],
        parameters: new Map()
      }
      classes.push(owner)
      scopes.push({ start, end, owner, isClass: true })
    } else if (rule === "function") scopes.push({ start, end, owner: scope?.owner, isClass: false })
    else if (rule === "decorated" || scope?.owner === undefined) continue
    else if (rule === "base") scope.owner.bases.push({ start, end })
    else if (rule === "method") {
      if (!scopes.at(-2)?.isClass) continue
      scope.method = { document, start, name: text }
      if (text === name) scope.owner.own.push({ document, start })
    } else if (text !== name) continue
    else if (rule === "field" || rule === "attribute") scope.owner.own.push({ document, start })
    // A constructor does not override: its parameters are its own.
    else if (scope.method && !/^__(?:init|new)__$/.test(scope.method.name)) {
      const { parameters } = scope.owner
      parameters.set(scope.method.name, [...(parameters.get(scope.method.name) ?? []), { document, start }])
      parametersOf.set(scope.method.start, { document, start })
    }
  }
  return classes
}

const HEADER = /\bclass\s+(\p{ID_Continue}+)\s*(?:\[[^\]]*\]\s*)?\(([^:]*)/gu

/** The files in which a descendant of `ancestors` has several bases. It joins their members without naming them. */
const filesMixing = Effect.fnUntraced(function* (
  { workspace }: Search,
  ancestors: ReadonlyArray<string>,
  holding: ReadonlyArray<Document>
) {
  const read = new Map(holding.map((document) => [document.file, document]))
  const seen = new Set(ancestors)
  const mixing = new Set<Document>()
  for (let names = new Set(ancestors); names.size > 0;) {
    for (const found of yield* filesMatching(workspace, asWords(names), new Set(read.keys()))) {
      read.set(found.file, workspace.documents.get(found.file) ?? found)
    }
    const heirs = new Set<string>()
    for (const document of read.values()) {
      for (const [, heir = "", bases = ""] of document.text.matchAll(HEADER)) {
        if (!wordsOf(bases).some((base) => names.has(base))) continue
        if (bases.includes(",")) mixing.add(document)
        if (!seen.has(heir)) heirs.add(heir)
        seen.add(heir)
      }
    }
    names = heirs
  }
  return [...mixing].filter((document) => !holding.includes(document))
})

export const findFamilies: (search: Search) => Step<Array<Family>> = Effect.fnUntraced(function* (search) {
  const { name, workspace } = search
  const parametersOf = new Map<Document, Map<number, Occurrence>>()
  const classesOf = Effect.fnUntraced(function* (documents: ReadonlyArray<Document>) {
    const texts = documents.map(({ text }) => text)
    const matches = yield* Effect.mapError(
      scan("python", RULES, texts),
      ({ message }) =>
        new Refusal({ code: "IO_ERROR", message: `Overrides cannot be found. ${message}`, hint: "Use substitute." })
    )
    return documents.flatMap((document, at) => {
      const parameters = new Map<number, Occurrence>()
      parametersOf.set(document, parameters)
      return classesIn(document, matches[at] ?? [], name, parameters)
    })
  })
  const holding = [...new Set(search.occurrences().map(({ document }) => document))]
  const near = yield* classesOf(holding)
  const owners = near.filter(({ own }) => own.length > 0).map((owner) => owner.name)
  const mixing = yield* filesMixing(search, owners, holding)
  const documents = [...holding, ...mixing]
  const classes = [...near, ...(yield* classesOf(mixing))]

  const questions = classes.flatMap((owner) => {
    const isRelevant = owner.own.length > 0 || owner.bases.length > 1
    const asked = isRelevant ? [{ member: name, own: owner.own, isParameter: false }] : []
    for (const [member, own] of owner.parameters) asked.push({ member, own, isParameter: true })
    const bases = owner.bases.map(({ start, end }) => owner.document.text.slice(start, end))
    return asked.map((question) => ({ ...question, document: owner.document, bases, at: owner.start }))
  })
  const probes = questions.flatMap((question) => {
    const { document, at, member, bases } = question
    const indent = document.text.slice(lineStart(document.text, at), at)
    return bases.map((base) => ({ question, start: at, end: at, text: `(${base}).${member}\n${indent}` }))
  })
  const edited = new Map<string, EditedDocument>()
  for (const document of documents) {
    const own = probes.filter(({ question }) => question.document === document)
    if (own.length > 0) edited.set(document.file, new EditedDocument(document, own))
  }

  const original = (location: Location): Location => {
    const shown = edited.get(location.file)
    const document = workspace.documents.get(location.file)
    if (shown === undefined || document === undefined) return location
    const back = (position: Location["start"]) => document.positionAt(shown.back(shown.offsetAt(position)))
    return { file: location.file, start: back(location.start), end: back(location.end) }
  }
  yield* workspace.open([...edited.values()])
  const answers = yield* Effect.forEach(probes, ({ question, start, text }) => {
    const shown = edited.get(question.document.file)
    if (shown === undefined) return Effect.succeed([])
    const at = shown.positionAt(shown.text.indexOf(text, shown.forward(start)) + text.lastIndexOf(".") + 1)
    return Effect.map(workspace.session.definitions(shown.file, at), (found) => found.map(original))
  })
  yield* workspace.open(documents)

  const parameterAt = ({ file, start }: Location): Occurrence | undefined => {
    const document = workspace.documents.get(file)
    return document && parametersOf.get(document)?.get(document.offsetAt(start))
  }
  return questions.map((question): Family => {
    const inherited = probes.flatMap((probe, at) => (probe.question === question ? (answers[at] ?? []) : []))
    const { own, isParameter, bases } = question
    return {
      members: [
        ...own,
        ...inherited.flatMap((found) => (isParameter ? parameterAt(found) : search.occurrenceAt(found)) ?? [])
      ],
      foreign: isParameter ? [] : inherited.map(({ file }) => file).filter(isForeign),
      isProtocol: bases.some((base) => /\bProtocol\b/.test(base))
    }
  })
})
