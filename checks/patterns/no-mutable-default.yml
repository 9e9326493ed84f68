# The nearest that ast-grep has to examples/no-mutable-default. The benchmark times it.
id: no-mutable-default
language: Python
severity: warning
rule:
  any: [{ kind: default_parameter }, { kind: typed_default_parameter }]
  has:
    field: value
    regex: '^([\[{]|(collections\.)?(list|dict|set|deque|defaultdict|OrderedDict|Counter)\()'
