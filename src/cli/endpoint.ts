/** Where `editset mcp --http` listens, and its token. */
import * as Effect from "effect/Effect"
import type { Endpoint } from "../mcp/http.ts"
import type { Refusal } from "../model/diagnostic.ts"
import { quoted } from "../model/names.ts"
import { misuse } from "./input.ts"

export const TOKEN_VARIABLE = "EDITSET_HTTP_TOKEN"

/** Removes the token from the environment, which commands, linters and language servers inherit. */
export const takeToken: Effect.Effect<string> = Effect.sync(() => {
  const token = process.env[TOKEN_VARIABLE] ?? ""
  delete process.env[TOKEN_VARIABLE]
  return token.trim()
})

export const endpointOf = Effect.fnUntraced(function* (
  address: string,
  token: string,
  allowedHosts: ReadonlyArray<string>
): Effect.fn.Return<Endpoint, Refusal> {
  const [, name, ipv6, port] = /^(?:(?:([\w.-]+)|\[([\da-f:.]+)\]):)?(\d+)$/i.exec(address) ?? []
  if (port === undefined || Number(port) > 65_535)
    return yield* misuse(`--http takes PORT or HOST:PORT, not ${quoted(address)}.`, "For example: --http 8765.")
  const malformed = allowedHosts.find((host) => !/^(?:[\w.-]+|\[[\da-f:.]+\])$/i.test(host))
  if (malformed !== undefined)
    return yield* misuse(`--allow-host takes one name, not ${quoted(malformed)}.`, "Leave out the scheme and the port.")
  if (!/^[!-~]{16,}$/.test(token)) {
    return yield* misuse(
      `--http needs a token in ${TOKEN_VARIABLE}: at least 16 ASCII characters, and no space.`,
      `For example: export ${TOKEN_VARIABLE}=$(openssl rand -hex 32).`
    )
  }
  return { host: name ?? ipv6 ?? "127.0.0.1", port: Number(port), token, allowedHosts }
})
