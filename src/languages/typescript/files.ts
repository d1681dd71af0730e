/** The kinds of file that TypeScript's front end knows, and how their names relate. */
import { languageOf } from "../../syntax/languages.ts"

export const isJavaScript = (file: string): boolean => languageOf(file) === "javascript"

/** Whether the compiler reads the file. */
export const isScript = (file: string): boolean => isJavaScript(file) || languageOf(file) === "typescript"

export const isDeclarationFile = (file: string): boolean => /\.d\.[cm]?ts$/.test(file)

const EXTENSION = /(?:\.d)?\.[cm]?ts$|\.(?:[cm]?js|[jt]sx|json|vue)$/

/** Without an extension that an import may leave out. */
export const withoutExtension = (file: string): string => file.replace(EXTENSION, "")

export const isIndex = (file: string): boolean => /(?:^|\/)index$/.test(withoutExtension(file))

/** The name of the JavaScript that a file compiles to, or declares. */
export const outputName = (file: string): string =>
  file.replace(/(?:\.d)?\.([cm]?)tsx?$/, (_, kind: string) => `.${kind}js`)

export const declarationName = (file: string): string =>
  file.replace(/\.([cm]?)jsx?$/, (_, kind: string) => `.d.${kind}ts`)
