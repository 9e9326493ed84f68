# What examples/no-unwrap should find, for ast-grep.
id: no-unwrap
language: Rust
severity: warning
rule:
  pattern: $VALUE.unwrap()
  not:
    inside:
      stopBy: end
      follows:
        kind: attribute_item
        regex: '^#\[((\w+::)*test|cfg\((all\((.*, )?)?test)\b'
        stopBy:
          not:
            any: [{ kind: attribute_item }, { kind: line_comment }, { kind: block_comment }]
