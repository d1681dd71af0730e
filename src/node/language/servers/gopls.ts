/** gopls, from `PATH`. Its requests wait until it is ready. */
import { type Adapter, findProgram } from "../adapter.ts"

const SETTINGS = { pullDiagnostics: true, staticcheck: false, telemetryPrompt: false }

/** It downloads neither modules nor toolchains, and runs no driver in place of `go list`. */
const ENVIRONMENT = { GOPROXY: "off", GONOPROXY: "none", GOTOOLCHAIN: "local", GOPACKAGESDRIVER: "off" }

export const gopls = (): Adapter => ({
  name: "gopls",
  watches: (file) => /\.go$|(?:^|\/)go\.(?:mod|sum|work)$/.test(file),
  languageId: () => "go",
  setUp: () => {
    const command = findProgram("gopls", "go install golang.org/x/tools/gopls@latest")
    findProgram("go", "the installer from https://go.dev/dl")
    return {
      launch: { command, args: ["serve"], env: ENVIRONMENT },
      initializationOptions: SETTINGS,
      settings: { gopls: SETTINGS }
    }
  }
})
