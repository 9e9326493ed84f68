import { detect, edit, source, write } from "@wellactually/sdk/v4/test";
import { expect, test } from "vitest";

const SENDER = source`
  def send(
      to: list[str] = [],
      subject="(none)",
      headers={},
  ):
      copies = []
`;

test("points at each mutable default", () => {
  expect(detect(write("mail.py", SENDER))).toEqual([
    { line: 2, match: "[]" },
    { line: 4, match: "{}" },
  ]);
});

test("leaves alone an old default", () => {
  expect(detect(edit("mail.py", SENDER, { written: "subject" }))).toEqual([]);
});

test.each([
  { parameter: "seen=set()" },
  { parameter: "names=list()" },
  { parameter: "ages=dict(ann=3)" },
  { parameter: "queue=deque()" },
  { parameter: "groups=defaultdict(list)" },
  { parameter: "cache=OrderedDict()" },
  { parameter: "sizes=[\n  1,\n]" },
  { parameter: "rules: MappingRules = {}" },
  { parameter: "counts=collections.Counter()" },
  { parameter: "sizes: Optional[List[Tuple[int, int]]] = [(1, 2)]" },
])("fires on $parameter", ({ parameter }) => {
  expect(detect(write("a.py", `async def run(${parameter}): pass`))).toHaveLength(1);
});

test.each([
  { parameter: "names=None" },
  { parameter: "names=()" },
  { parameter: "names=frozenset([1])" },
  { parameter: "option=Option(default=[])" },
  { parameter: "first=[1, 2].__len__" },
  { parameter: "names: Sequence[str] = []" },
  { parameter: "names:Iterable[str] = []" },
  { parameter: "names: Union[str, Collection] = []" },
  { parameter: "sizes: Union[tuple, None] = []" },
  { parameter: "names: Optional[typing.Mapping] = {}" },
])("stays quiet on $parameter", ({ parameter }) => {
  expect(detect(write("a.py", `def send_reminders(self, ${parameter}): pass`))).toEqual([]);
});

test("leaves out other languages", () => {
  expect(detect(write("a.rb", "def run(names = []) end"))).toEqual([]);
});
