import { pattern } from "@repo/wa-helpers/syntax";
import { onWrite } from "@wellactually/sdk/v4";

const TEST_ONLY = /#\[((\w+::)*test|cfg\((all\((.+, )?)?test)\b/;

const unwrap = pattern("$VALUE.unwrap()")
  .notInside({ attribute: TEST_ONLY })
  .notInside("macro");

onWrite({
  globs: ["**/*.rs", "!**/{tests,benches}/**", "!{test,tests,*_test,*_tests}.rs"],
  detect: (event) => unwrap.find(event),
});
