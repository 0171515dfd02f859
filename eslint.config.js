import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

const UNTYPED = ["**/*.js", "**/*.cjs", "**/*.test.ts", "test/**", "vitest.config.ts"];

export default defineConfig(
  { ignores: ["dist", "prisma/client"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: { console: "readonly", process: "readonly" } },
    rules: { eqeqeq: "error" },
  },
  {
    files: ["**/*.ts"],
    ignores: UNTYPED,
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
);
