// Lints every script in the repository: `npm ci && npm run lint`.

import js from "@eslint/js";
import { flatConfigs as imports } from "eslint-plugin-import-x";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "dist/"] },
  js.configs.recommended,
  {
    plugins: imports.recommended.plugins,
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "import-x/named": "error",
      "import-x/no-cycle": "error",
    },
  },
  {
    // What is exported also runs in workers and in Node.
    files: ["solver/export/**", "tests/export/**", "benchmarks/**"],
    languageOptions: { globals: { ...globals.worker, ...globals.serviceworker, ...globals.node } },
  },
];
