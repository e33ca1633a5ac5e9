root: true
extends: eslint:recommended
env: { browser: true, es6: true }
parserOptions: { ecmaVersion: 2019 }
rules:
  # The files are one script in the page. tsc sees them together, and finds undefined names.
  no-undef: off
  no-unused-vars: [error, { vars: local }]
  eqeqeq: error
  no-var: error
  prefer-const: error
  semi: error
  max-len: [error, 100]
  no-eval: error
  no-new-func: error
  no-restricted-syntax:
    - error
    - selector: Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|write)$/]
      message: Names from a recording must stay text; use html() or textContent.
