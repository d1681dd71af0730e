/** Anthropic's built-in text editor, with each command run by the workspace's tools. */
import * as Effect from "effect/Effect"
import * as Result from "effect/Result"
import * as Schema from "effect/Schema"
import { argumentDecoder } from "../model/arguments.ts"
import { invalidArgument } from "../model/diagnostic.ts"
import { finding, type Resolver, splice } from "../plan/edits.ts"
import type { Tree } from "../plan/tree.ts"
import type { CallOptions, ToolResult, Workspace } from "../promise.ts"
import { asWholeLines } from "../text/lines.ts"
import { refused } from "../tools/tool.ts"
import { type Runnable, runnable } from "./anthropic.ts"
import { applyChanges } from "./one-operation.ts"

const optional = Schema.optionalKey

const Command = Schema.Struct({
  command: Schema.Literals(["view", "str_replace", "create", "insert"]),
  path: Schema.NonEmptyString,
  view_range: optional(Schema.Array(Schema.Int)),
  old_str: optional(Schema.NonEmptyString),
  new_str: optional(Schema.String),
  file_text: optional(Schema.String),
  insert_line: optional(Schema.Int.check(Schema.isGreaterThanOrEqualTo(0))),
  insert_text: optional(Schema.String)
})
type Command = typeof Command.Type

type Handler = (workspace: Workspace, command: Command, options: CallOptions) => Promise<ToolResult<object>>

const NAME = "str_replace_based_edit_tool"

const invalid = ({ command }: Command, message: string, hint: string): ToolResult<object> =>
  refused(command, [invalidArgument(message, hint)])

const missing = (command: Command, key: keyof Command): ToolResult<object> =>
  invalid(command, `${key} is missing.`, `Send ${key}.`)

const view: Handler = async (workspace, command, options) => {
  const { path, view_range = [] } = command
  if (view_range.length !== 0 && view_range.length !== 2) {
    return invalid(command, "view_range is not two numbers.", "Send [first, last], with -1 for the last line.")
  }
  const [start_line = 0, end_line = 0] = view_range
  const read = await workspace.readFile({ file: path, start_line, end_line }, options)
  const isOther = !read.success && read.data.diagnostics?.[0]?.code === "NOT_A_FILE"
  return isOther ? workspace.listDir({ path, max_depth: 2 }, options) : read
}

const replace: Handler = async (workspace, command, options) => {
  const { path, old_str, new_str = "" } = command
  if (old_str === undefined) return missing(command, "old_str")
  return workspace.editFile({ file: path, old: old_str, new: new_str }, options)
}

const create: Handler = async (workspace, command, options) => {
  const { path, file_text } = command
  if (file_text === undefined) return missing(command, "file_text")
  return workspace.writeFile({ file: path, content: file_text }, options)
}

/** Puts whole lines after line `after`. It needs no anchor, which an empty file or a huge line cannot give. */
const insertion = (file: string, after: number, typed: string): Resolver => {
  const subject = { origin: { op: 0 }, file }
  const resolve = Effect.fnUntraced(function* (tree: Tree) {
    const source = yield* tree.text(file)
    const { lines } = source
    if (after > lines.count) {
      const message = `The file ends at line ${lines.count}, before line ${after}.`
      return [finding(subject, invalidArgument(message, `Send an insert_line from 0 to ${lines.count}.`))]
    }
    const start = lines.start(after)
    const text = asWholeLines(typed, lines.endingNear(Math.max(0, after - 1)))
    return [splice(subject, source, [{ origin: subject.origin, start, end: start, text, wholeLines: true }])]
  })
  return { requests: [subject], resolve }
}

const insert: Handler = async (workspace, command, options) => {
  // Earlier versions of the tool called the text new_str, and models still do.
  const { path, insert_line, insert_text = command.new_str } = command
  if (insert_line === undefined) return missing(command, "insert_line")
  if (insert_text === undefined) return missing(command, "insert_text")
  const changes = { resolvers: [insertion(path, insert_line, insert_text || "\n")], findings: [] }
  return applyChanges(workspace, { name: "insert", needs: "apply_patch", changes }, options)
}

const HANDLERS: Record<Command["command"], Handler> = { view, str_replace: replace, create, insert }

const decode = argumentDecoder(Command)

interface TextEditor extends Runnable {
  readonly type: "text_editor_20250728"
  readonly name: typeof NAME
}

/** One of the `tools` of `client.beta.messages.toolRunner`. */
export const anthropicTextEditor = (workspace: Workspace): TextEditor => {
  // The runner starts a turn's calls together, but each command is written for the file that the one before leaves.
  let last: Promise<unknown> = Promise.resolve()
  return {
    type: "text_editor_20250728",
    name: NAME,
    ...runnable((input, options) => {
      const result = last.then(() =>
        Result.match(decode(input), {
          onSuccess: (command) => HANDLERS[command.command](workspace, command, { signal: options?.abortSignal }),
          onFailure: (problems) => refused<object>(NAME, problems)
        })
      )
      last = Promise.allSettled([result])
      return result
    })
  }
}
