/** rust-analyzer, from `PATH`. By default it would run `build.rs` and procedural macros, and write `target/`. */
import { clip } from "../../../text/display/clip.ts"
import { type Adapter, findProgram, type Readiness } from "../adapter.ts"
import type { Connection } from "../connection.ts"

const SETTINGS = {
  cargo: { buildScripts: { enable: false } },
  procMacro: { enable: false },
  checkOnSave: false,
  cachePriming: { enable: false },
  files: { watcher: "client" }
}

/** The project's `.cargo/config.toml` could name a program to run in place of the compiler, or around it. */
const ENVIRONMENT = {
  CARGO_NET_OFFLINE: "true",
  RUSTUP_AUTO_INSTALL: "0",
  RUSTC: "rustc",
  RUSTC_WRAPPER: "",
  RUSTC_WORKSPACE_WRAPPER: ""
}

interface Status {
  readonly health: string
  readonly quiescent: boolean
  readonly message?: string | null
}

/** While it loads, and when it could load only a part, it leaves uses out without saying so. */
const observe = (connection: Connection): Readiness => {
  let finish: ((status: Status) => void) | undefined
  const nextRest = (): Promise<Status> => new Promise((done) => (finish = done))
  let resting = nextRest()
  connection.rpc.onNotification("experimental/serverStatus", (status: Status) => {
    if (!status.quiescent) {
      if (finish === undefined) resting = nextRest()
      return
    }
    finish?.(status)
    finish = undefined
    resting = Promise.resolve(status)
  })
  return {
    ready: async () => {
      const { health, message } = await resting
      if (health !== "ok") throw connection.stop(`could not load the project: ${clip(message?.trim() ?? health, 400)}`)
    }
  }
}

export const rustAnalyzer = (): Adapter => ({
  name: "rust-analyzer",
  watches: () => false,
  // It reads changed files in the background, and gives no sign of having done so.
  configuredBy: (file) => /\.rs$|(?:^|\/)Cargo\.(?:toml|lock)$/.test(file),
  languageId: () => "rust",
  setUp: () => ({
    launch: {
      command: findProgram("rust-analyzer", "rustup component add rust-analyzer rust-src"),
      args: [],
      env: ENVIRONMENT
    },
    initializationOptions: SETTINGS,
    settings: { "rust-analyzer": SETTINGS },
    observe
  })
})
