/** The hosts that `editset init` knows. They stand apart so that the command starts without the settings' parsers. */
export const HOST_NAMES = ["claude", "codex", "gemini", "opencode", "cursor", "vscode"] as const

export type HostName = (typeof HOST_NAMES)[number]
