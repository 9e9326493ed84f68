import { onWrite } from "@wellactually/sdk/v4";
import { pattern } from "__HELPER__";

// $NAME stands for one expression, and $$$ for any run of code. To narrow the pattern down, add
// .where("NAME", /regex/), .inside("loop") or .notInside("function").
const unwanted = pattern(__PATTERN__);

onWrite({
  globs: ["__GLOB__"],
  detect: (event) => unwanted.find(event),
});
