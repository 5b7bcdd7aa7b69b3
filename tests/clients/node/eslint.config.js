// For all of the repository's JavaScript and TypeScript. Run ESLint from the root, with --config.
"use strict";

const js = require("@eslint/js");
const typescript = require("typescript-eslint");

const GLOBALS = ["AbortController", "Buffer", "console", "performance", "process", "setImmediate", "structuredClone"];

module.exports = [
  { ignores: ["**/dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: Object.fromEntries(GLOBALS.map((name) => [name, "readonly"])) },
    rules: { strict: "error" },
  },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["clients/node/src/**/*.ts"] })),
  { files: ["clients/node/src/**/*.ts"], languageOptions: { parserOptions: { projectService: true } } },
];
