import { pattern } from "@repo/wa-helpers/syntax";
import { onWrite } from "@wellactually/sdk/v4";

const CONTAINER =
  /^([[{]|(collections\.)?(list|dict|set|deque|defaultdict|OrderedDict|Counter)\().*[\]})]$/s;
const READ_ONLY_TYPE =
  /:\s*(\w+\.|Optional\[|Union\[(\w+, )?)*(Sequence|Mapping|Iterable|Collection|[Tt]uple)\b/;

const mutableDefault = pattern("def $FUNCTION($$$, $PARAMETER = $DEFAULT, $$$)")
  .where("DEFAULT", CONTAINER)
  .whereNot("PARAMETER", READ_ONLY_TYPE)
  .pointAt("DEFAULT");

onWrite({ globs: ["**/*.py"], detect: (event) => mutableDefault.find(event) });
