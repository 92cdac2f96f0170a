// SPDX-License-Identifier: GPL-2.0-or-later
import { load } from "./packages.js";

const js = load("@eslint/js");
const globals = load("globals");

// Names from programs and traces must stay text.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }));

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-restricted-properties": ["error", ...markup],
      "no-var": "error",
      "prefer-const": "error",
      semi: "error",
    },
  },
  { files: ["tests/**"], languageOptions: { globals: globals.node } },
];
