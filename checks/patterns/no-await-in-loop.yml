# The nearest that ast-grep has to examples/no-await-in-loop. The benchmark times it.
id: no-await-in-loop-js
language: JavaScript
severity: warning
rule:
  pattern: await $PROMISE
  inside:
    any:
      - kind: for_statement
      - kind: while_statement
      - kind: do_statement
      - { kind: for_in_statement, not: { regex: "^for await" } }
    stopBy:
      any:
        - kind: function_declaration
        - kind: function_expression
        - kind: arrow_function
        - kind: method_definition
---
id: no-await-in-loop-ts
language: TypeScript
severity: warning
rule:
  pattern: await $PROMISE
  inside:
    any:
      - kind: for_statement
      - kind: while_statement
      - kind: do_statement
      - { kind: for_in_statement, not: { regex: "^for await" } }
    stopBy:
      any:
        - kind: function_declaration
        - kind: function_expression
        - kind: arrow_function
        - kind: method_definition
---
id: no-await-in-loop-tsx
language: Tsx
severity: warning
rule:
  pattern: await $PROMISE
  inside:
    any:
      - kind: for_statement
      - kind: while_statement
      - kind: do_statement
      - { kind: for_in_statement, not: { regex: "^for await" } }
    stopBy:
      any:
        - kind: function_declaration
        - kind: function_expression
        - kind: arrow_function
        - kind: method_definition
