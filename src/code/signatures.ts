/** Parameter lists and calls, in terms that all languages share. */
import type * as Effect from "effect/Effect"
import type { ListStyle } from "../text/lists.ts"
import type { Range } from "../text/offsets.ts"
import type { Place } from "./places.ts"

/**
 * How a parameter gets its argument. "rest" and "keywords" take the positions and the keywords that are left over.
 * Python's markers "/" and "*" are members of the list too, and `withMarkers` heeds them.
 */
export type Passing = "position" | "either" | "rest" | "keyword" | "keywords" | "/" | "*"

/** Its text is `prefix`, `name` or `pattern`, `type` and `value`, one after the other. */
export interface Parameter {
  readonly passing: Passing
  /** Modifiers, stars or dots. */
  readonly prefix: string
  /** Empty if it has none. A marker's name is its sign. */
  readonly name: string
  readonly pattern?: { readonly text: string; readonly names: ReadonlyArray<string> } | undefined
  /** With its punctuation, such as ": int", "?: number" or " ...string". */
  readonly type: string
  /** The default, with its "=". */
  readonly value: string
  /** The default, if it is a literal and so means the same at a call. */
  readonly literal?: string | undefined
  /** The variables that the default reads, where those may be earlier parameters. */
  readonly reads?: ReadonlyArray<string> | undefined
  /** The same for the parameters that are written with one type, as in Go's `a, b int`. */
  readonly group?: number | undefined
}

export const textOf = ({ prefix, name, pattern, type, value }: Parameter): string =>
  prefix + (pattern?.text ?? name) + type + value

export const isMarker = ({ passing }: Parameter): boolean => passing === "/" || passing === "*"

export const isVariadic = ({ passing }: Parameter): boolean => passing === "rest" || passing === "keywords"

export const isPositional = ({ passing }: Parameter): boolean => passing === "position" || passing === "either"

export const isRequired = (parameter: Parameter): boolean =>
  !isVariadic(parameter) && parameter.value === "" && !parameter.type.trimStart().startsWith("?")

/** The range holds the brackets, unless it is bare, as the one parameter of `x => x` is. */
export interface List extends Range {
  readonly isBare?: boolean | undefined
  /** The members before the first parameter or argument that counts: `self`, `cls`, `this`, or what is passed for one. */
  readonly receivers: ReadonlyArray<Range>
}

/** A function, or a signature without a body. `start` is that of its name. */
export interface Declaration extends Place {
  readonly kind: "declaration"
  readonly whole: Range
  /** Its overrides are no family: each class has its own. */
  readonly isConstructor?: boolean | undefined
  readonly list: List
  readonly parameters: ReadonlyArray<Parameter & Range>
  readonly hasBody: boolean
  /** Where its body reads its arguments by position, as with `arguments`. */
  readonly argumentReads: ReadonlyArray<Range>
  /** Where it is handed to code that calls it in an unknown way, such as a decorator. */
  readonly handedOver: ReadonlyArray<Range>
  /** The parts of its doc comment that describe only the parameters at these indices. */
  readonly docsOf: (indices: ReadonlyArray<number>) => ReadonlyArray<Range>
  /** The text of each parameter as this declaration can have it, or why it cannot. */
  readonly print: (parameters: ReadonlyArray<Parameter>) => ReadonlyArray<string> | { readonly fault: string }
}

export interface Argument extends Range {
  readonly keyword?: string | undefined
  /** Without the keyword. */
  readonly value: Range
  readonly spread?: "rest" | "keywords" | undefined
  /** "effects": it holds a call, `new`, `await` or an assignment. "constant": nothing that runs beside it can change it. */
  readonly nature: "effects" | "variable" | "constant"
  /** It needs brackets after a keyword or beside another argument, as a generator does. */
  readonly needsBrackets?: boolean | undefined
}

export interface Call extends Place {
  readonly kind: "call"
  readonly list: List
  readonly arguments: ReadonlyArray<Argument>
  /** It calls the method that the one around it overrides. */
  readonly isSuper?: boolean | undefined
  /** An expression as it can stand in this call, where that differs. Nothing if it cannot. */
  readonly spell?: ((expression: string) => string | undefined) | undefined
}

/** A use that may lead to calls which cannot be seen, as a callback does. */
export interface Value extends Place {
  readonly kind: "value"
}

/** An import, an export or a type only names it. */
export interface Name extends Place {
  readonly kind: "name"
  /** The place declares a class that the function, a constructor, builds. */
  readonly isClass?: boolean | undefined
}

/** What a place does with a function. */
export type Role = Declaration | Call | Value | Name

/** A place where the function's name stands, or an alias for it, or the name of the class that it builds. */
export interface Named extends Place {
  readonly end: number
  readonly isUnsure: boolean
}

export type Site = Role & Named

/** A place in a function where a name means its parameter, or would if it had one of that name. */
export interface Reading extends Place {
  /** It means nothing yet, so a new parameter would capture nothing. */
  readonly isUnbound: boolean
  /**
   * It spells no name, but reaches the variables as it runs, as `locals()` and `eval` do. A "remote" one only shows or
   * returns them all, so that just other code could pick this one.
   */
  readonly lookup?: "likely" | "remote" | undefined
}

export interface Signatures<E> {
  readonly style: ListStyle
  readonly hasKeywords: boolean
  /** No comma may follow a rest parameter. */
  readonly restEndsList?: boolean
  /** What is passed to skip a position. */
  readonly gap?: string
  /** When a function that still takes all old calls is yet another value: once it gains a parameter, or at any change. */
  readonly breaksValues?: "added" | "changed"
  /** Types meet by their shape, so only a check of the project shows which other members must change too. */
  readonly matchesByShape?: boolean
  /** The local variable that a checker's message rejects as unused, in a language where that is an error. */
  readonly unusedIn?: (message: string) => string | undefined
  /** The argument that passes a parameter on. */
  readonly passOn: (parameter: Parameter) => string
  /** The function whose name is at a place. */
  readonly declarationAt: (place: Place) => Effect.Effect<Declaration | undefined, E>
  /** Nothing if the text is not one parameter. */
  readonly parameter: (text: string) => Effect.Effect<Parameter | undefined, E>
  /** Whether a text is one plain argument. */
  readonly isArgument: (text: string) => Effect.Effect<boolean, E>
  /** What the uses of a function do with it. Calls that do not spell a name may be added. */
  readonly sites: (declaration: Declaration, uses: ReadonlyArray<Named>) => Effect.Effect<ReadonlyArray<Site>, E>
  readonly readings: (declaration: Declaration, name: string) => Effect.Effect<ReadonlyArray<Reading>, E>
}
