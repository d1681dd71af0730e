/** What editset asks the process in which Pyright runs. Paths are absolute, and offsets count from after a BOM. */
import * as Schema from "effect/Schema"

/** How one group of files is analysed. */
export interface Environment {
  readonly root: string
  readonly configuration: string | undefined
  readonly importRoots: ReadonlyArray<string>
  /** Each package that the build takes from a folder of another name, with that folder. The longest name comes first. */
  readonly mappedPackages: ReadonlyArray<readonly [string, string]>
  /** Each name of the standard library that a module of the project hides, with that module's path less its ending. */
  readonly shadowing: ReadonlyArray<readonly [string, string]>
  readonly sitePackages: ReadonlyArray<string>
  readonly version: string | undefined
}

/** The notice "show", which precedes the questions about one state of a project. */
export interface View {
  /** How the project differs from the disk. A file that is gone has null. */
  readonly overlay: ReadonlyArray<readonly [string, string | null]>
  /** The files with another text than before. Null if more has changed, such as settings or which files there are. */
  readonly changed: ReadonlyArray<string> | null
}

export interface CheckRequest {
  readonly environment: Environment
  readonly file: string
}

export const Checked = Schema.Struct({
  errors: Schema.Array(
    Schema.Struct({
      line: Schema.Int,
      column: Schema.Int,
      endColumn: Schema.optional(Schema.Int),
      code: Schema.String,
      message: Schema.String
    })
  ),
  /** A comment or a setting turns the checker off for the file. */
  isSilenced: Schema.Boolean,
  isExcluded: Schema.Boolean
})

export interface Question {
  /** Where an attribute, a keyword or a variable stands, the name in a `class` statement, or the `type` of `type(receiver)`. */
  readonly offset: number
  /** The member or keyword that is asked about. Every class counts as declaring "", which so asks for the ancestry. */
  readonly name: string
}

export interface MeaningsRequest extends CheckRequest {
  readonly questions: ReadonlyArray<Question>
}

/** Where the name of a class or function stands in its definition. */
const Definition = Schema.Struct({ file: Schema.String, offset: Schema.Int })

export const Meaning = Schema.Struct({
  /** For each class that the receiver may have, or that is called: those of its ancestry that declare the member, the nearest first. */
  owners: Schema.Array(Schema.Array(Schema.Struct({ ...Definition.fields, isProtocol: Schema.Boolean }))),
  /** The modules that the receiver may be, or that declare the variable. */
  modules: Schema.Array(Schema.String),
  /** The functions that the keyword may be passed to. There are none for a constructor that is made from fields. */
  functions: Schema.Array(Definition),
  /** The receiver is a class that has the member, so a method is not bound to an instance. */
  isUnbound: Schema.Boolean,
  /** The receiver, the callee or one of their bases has no known type. */
  isUnknown: Schema.Boolean
})
