// For all of the repository's JavaScript and TypeScript. Run ESLint from the root, with --config.
"use strict";

const js = require("@eslint/js");
const typescript = require("typescript-eslint");

const GLOBALS = ["AbortController", "Buffer", "console", "performance", "process", "setImmediate", "structuredClone"];
const BROWSER_GLOBALS = [
  ...["Element", "Event", "EventTarget", "FormData", "TextDecoder", "TextEncoder", "URL"],
  ...["URLSearchParams", "addEventListener", "atob", "dispatchEvent", "document", "fetch", "location", "setTimeout"],
];

const readonly = (names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

module.exports = [
  { ignores: ["**/dist/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["**/*.js"],
    languageOptions: { sourceType: "commonjs", globals: readonly(GLOBALS) },
    rules: { strict: "error" },
  },
  {
    files: ["src/protocol/admin/console/*.js"],
    languageOptions: { sourceType: "script", globals: readonly(BROWSER_GLOBALS) },
    rules: { strict: ["error", "global"] },
  },
  ...typescript.configs.recommended.map((config) => ({ ...config, files: ["**/*.ts"] })),
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["clients/node/src/**/*.ts"] })),
  { files: ["clients/node/src/**/*.ts"], languageOptions: { parserOptions: { projectService: true } } },
];
