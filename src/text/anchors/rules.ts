/** The one statement of the anchor rules for models. Tool descriptions and the command's help compose it. */
export const ANCHOR_RULES_HINT: string = [
  "Anchors: old is whole lines copied from the file, just enough to be unique, or give line (1-based, in the original file).",
  'new replaces those lines; "" removes them.',
  "Slips of indent, blank lines and quotes are forgiven and corrected; different words never match.",
  "Every operation sees the files as they were before the batch, so edits must not overlap."
].join(" ")
