// The manual's pages, and the fenced blocks in them.
import fs from "node:fs"
import path from "node:path"
import { REPOSITORY } from "../support/server.ts"

export const read = (...names) => fs.readFileSync(path.join(REPOSITORY, ...names), "utf8")

export const PAGES = [
  "README.md",
  ...fs.readdirSync(`${REPOSITORY}/docs`).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []))
]

const BLOCK = /^(?:<!-- (?<marker>.*) -->\n)? *(?<fence>```+|~~~+)(?<info>.*)\n(?<body>[^]*?)^ *\k<fence>\n/gm

/** `marker` is the comment on the line above a block, and `info` is what follows its opening fence. */
export const blocksOf = (text) =>
  [...text.matchAll(BLOCK)].map(({ 0: whole, groups: { marker = "", info, body }, index }) => ({
    whole,
    marker,
    info,
    body,
    start: index,
    end: index + whole.length
  }))

export const withoutBlocks = (text) => text.replace(BLOCK, "")
