// ESLint's rule, for JavaScript, JSX and TypeScript.
module.exports = [
  {
    files: ["**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"],
    languageOptions: { parserOptions: { ecmaFeatures: { jsx: true } } },
    rules: { "no-await-in-loop": "warn" },
  },
  {
    files: ["**/*.{ts,tsx,mts,cts}"],
    languageOptions: { parser: require("@typescript-eslint/parser") },
  },
];
