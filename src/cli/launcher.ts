#!/usr/bin/env node
/** Starts the bundled command. From version 22, Node can keep it compiled, which shortens each later start. */
import module from "node:module"

module.enableCompileCache?.()
// A static import would be compiled before the line above runs.
void import("./main.ts")
