/** Who may use the HTTP server: a client that holds the token, and that no foreign web page is driving. */
import { createHash, timingSafeEqual } from "node:crypto"
import type { IncomingMessage } from "node:http"
import { isIPv6 } from "node:net"
import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from "@modelcontextprotocol/server"

export const errorResponse = (status: number, message: string, headers: Record<string, string> = {}): Response =>
  Response.json({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }, { status, headers })

/** A name or an address as a URL spells it. A socket that takes both families reports IPv4 behind a prefix. */
export const urlHostOf = (host: string): string => {
  const plain = host.toLowerCase().replace(/^::ffff:(?=\d+\.)/, "")
  return isIPv6(plain) ? `[${plain}]` : plain
}

/** Digests have one length, so comparing them gives away neither the token's length nor its start. */
const digestOf = (token: string): Buffer => createHash("sha256").update(token).digest()

/** Gives the function that refuses a request by its headers, or returns nothing if it may pass. */
export const makeAccessCheck = (
  token: string,
  hosts: ReadonlyArray<string>
): ((request: IncomingMessage) => Response | undefined) => {
  const expected = digestOf(token)
  return ({ headers, socket }) => {
    // DNS rebinding needs a name, so the address that the request arrived at is always safe.
    const allowed = [...localhostAllowedHostnames(), ...[...hosts, socket.localAddress ?? []].flat().map(urlHostOf)]
    for (const check of [validateHostHeader(headers.host, allowed), validateOriginHeader(headers.origin, allowed)]) {
      if (!check.ok) return errorResponse(403, `${check.message}. To accept a name, start editset with --allow-host.`)
    }
    const [, given = ""] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "") ?? []
    if (timingSafeEqual(digestOf(given), expected)) return undefined
    return errorResponse(401, "Send the server's token as Authorization: Bearer TOKEN.", {
      "www-authenticate": 'Bearer realm="editset"'
    })
  }
}
