/** Replies are written for a model, and name tools and arguments. A person is given commands and flags instead. */
import type { ToolResult } from "../tools/tool.ts"

const PHRASES: ReadonlyArray<readonly [RegExp, string]> = [
  [/\bon_conflict "(\w+)"/g, "--on-conflict $1"],
  [/; "overwrite" discards/g, "; --on-conflict overwrite discards"],
  [/\blist_checkpoints shows/g, "editset log shows"],
  [/\bbatch_rollback (c_\w+)/g, "editset undo $1"],
  [/\bLeave out and_later\b/g, "Leave out --and-later"],
  [
    /\bThe host declared none: leave verify out\b/g,
    "Give its command with --verify: none is run from a draft or a file"
  ],
  [/\b[Uu]se the path that its batch had/g, "$&, as --root"],
  [/\bset allow to \["(\w+)"\]/g, "add --allow $1"],
  [/\bFor a dry run call batch_edit_check\b/g, "For a dry run add --check"],
  [/\bSet path to the project's directory\b/g, "Name the project's directory"],
  [/\bthe checksum from read_file's header\b/g, "the checksum that editset call read_file prints"],
  [
    /\b(?:search_files (?=shows |and then )|list_dir (?=with the same )|read_file (?=with outline ))/g,
    "editset call $&"
  ],
  [/\bbatch_edit's delete\b/g, "the delete operation"],
  [/\bbatch_edit \{"draft":"(\w+)"\} with allow/g, "editset apply --draft $1 with --allow CODE"],
  [/\bbatch_edit \{"draft":"(\w+)"\}/g, "editset apply --draft $1"],
  [/\bbatch_edit \{"draft":"(\w+)","operations":(\[.*?\])\}/g, "editset apply --draft $1 FILE, where FILE holds $2"]
]

/** Other lines may quote the user's files, which must be shown as they are. */
const ADVICE = /^(?:→ |! |INVALID_ARGUMENT: |Resend only |batch_edit \{"draft")/

export const reworded = (line: string): string =>
  PHRASES.reduce((text, [phrase, replacement]) => text.replace(phrase, replacement), line)

/** A tool's result as the result of `command`. Only its text changes, since programs read the rest. */
export const asCommand = <Data>(command: string, result: ToolResult<Data>): ToolResult<Data> => {
  const diffAt = result.text.search(/^diff --git /m)
  const head = diffAt === -1 ? result.text : result.text.slice(0, diffAt)
  const lines = head
    .replace(/^\w+(?= [✓✗])/, command)
    .split("\n")
    .map((line, index) => (index === 0 || ADVICE.test(line) ? reworded(line) : line))
  return { ...result, text: lines.join("\n") + result.text.slice(head.length) }
}
