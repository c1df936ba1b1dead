import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { files: ["templates/**"], languageOptions: { globals: globals.browser } },
  { ignores: ["templates/**"], languageOptions: { globals: globals.node } },
];
