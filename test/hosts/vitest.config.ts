import { defineConfig } from "vitest/config"
import base from "../../vitest.config.ts"

export default defineConfig({ test: { ...base.test, include: ["test/hosts/hosts.ts"], testTimeout: 240_000 } })
