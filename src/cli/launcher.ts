#!/usr/bin/env node
/** Starts the bundled command. From version 22, Node can keep it compiled, which saves a third of each later start. */
import module from "node:module"

module.enableCompileCache?.()
void import("./main.ts")
