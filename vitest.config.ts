import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["{adapters,api,cli,consumers,domain,lib,producers,records,render,schemas}/**/*.test.ts"],
          setupFiles: ["test/support/seed.ts"],
          testTimeout: 30_000,
          sequence: { groupOrder: 0 },
        },
      },
      {
        test: {
          name: "stack",
          include: ["test/**/*.test.ts"],
          globalSetup: ["test/support/global-setup.ts"],
          setupFiles: ["test/support/seed.ts"],
          // They share one stack, and some of them stop its servers.
          fileParallelism: false,
          testTimeout: 180_000,
          hookTimeout: 180_000,
          expect: { poll: { timeout: 90_000, interval: 50 } },
          sequence: { groupOrder: 1 },
          // The built package, whose worker threads need JavaScript, is loaded by Node itself.
          server: { deps: { external: [/\/dist\//] } },
        },
      },
    ],
  },
});
