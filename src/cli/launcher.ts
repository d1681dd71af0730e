#!/usr/bin/env node
/** Starts the bundled command. Compiling it would take over a third of each start, so V8's code cache is kept. */
import { join } from "node:path"
import { loadBundle } from "./code-cache.ts"

const [command = "", ...rest] = process.argv.slice(2)
// A cache holds the functions that one run has called. So each command has its own, which a request for help must not make.
const isWork = /^[a-z]+$/.test(command) && !rest.includes("--help") && !rest.includes("-h")
loadBundle(join(import.meta.dirname, "editset.cjs"), isWork ? command : "help")
