/** `editset/node`: the Layers for a real machine. */
import "./unbundled.ts"

export { layerAstGrep } from "./ast-grep.ts"
export { type LanguageServerOptions, layerLanguageServer } from "../languages/layer.ts"
export { layer, type NodeOptions } from "./layer.ts"
export { layerLinter, type LinterOptions } from "./linter.ts"
export { layerSyntaxChecker } from "./parser-client.ts"
export { layerWalkingFinder } from "./walking-finder.ts"
