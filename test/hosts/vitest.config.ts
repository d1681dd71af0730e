import { defineConfig } from "vitest/config"
import base from "../../vitest.config.ts"

const { projects: _, ...shared } = base.test

export default defineConfig({ test: { ...shared, include: ["test/hosts/hosts.ts"], testTimeout: 240_000 } })
