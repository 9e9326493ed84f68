//! No structure, however deep, overflows the native stack, which would end the whole process.

use std::time::Duration;

use wa_runtime::isolate::{self, Program};
use wa_runtime::{Limits, Script, Stop, Value};

/// The most memory that any run has, and enough time for a slow machine.
const ROOMY: Limits = Limits {
    time: Duration::from_secs(60),
    ..Limits::TESTS
};

/// `x` starts as `first`, and `step` puts it one level deeper. `last` uses it.
struct Chain {
    first: &'static str,
    step: &'static str,
    last: &'static str,
}

const fn chain(first: &'static str, step: &'static str, last: &'static str) -> Chain {
    Chain { first, step, last }
}

impl Chain {
    fn run(&self, length: usize) -> Result<Value, Stop> {
        let Self { first, step, last } = self;
        let source = format!(
            "() => {{ const weak = new WeakMap(); let x = {first}; \
             for (let n = 0; n < {length}; n++) {{ {step}; }} {last}; return 1; }}"
        );
        let program = Program::new([Script::new("main.js", source)]);
        isolate::run(&program, vec![], ROOMY, ()).result
    }
}

#[test]
fn a_long_chain_of_calls_is_a_stack_overflow() {
    let values = "[1].values()";
    let wrap = "x.__proto__ = { next: x.next, return: x.return }; x = Iterator.from(x)";
    let bind = "delete x.name; x = x.bind(null)";
    let proxy = "x = new Proxy(x, {})";
    for chain in [
        chain(values, "x = x.map(String)", "x.next()"),
        chain(values, "x = x.filter(String)", "[...x]"),
        chain(values, "x = x.drop(0)", "x.toArray()"),
        chain(values, "x = x.take(1)", "x.return()"),
        chain(values, "x = x.flatMap(Array.of)", "x.next()"),
        chain(values, "x = Iterator.concat(x)", "x.next()"),
        chain(values, wrap, "x.next()"),
        chain(values, wrap, "x.return()"),
        chain("[]", "x = (function* (y) { yield* y; })(x)", "x.next()"),
        chain("function () {}", bind, "x()"),
        chain("function () {}", bind, "new x()"),
        chain("function () {}", proxy, "x()"),
        chain("{}", proxy, "x.key"),
        chain("{}", proxy, "Object.keys(x)"),
        chain("[]", "x = [x]", "x.flat(Infinity)"),
        chain("[]", "x = [x]", "String(x)"),
        chain("[]", "x = [x]", "JSON.stringify(x)"),
        chain("''", "x += '['", "JSON.parse(x)"),
        chain("''", "x += '('", "eval(x)"),
        chain("''", "x += '(?:'", "new RegExp(x)"),
        chain("''", "x += '['", "new RegExp(x, 'v')"),
    ] {
        let result = chain.run(90_000);
        let Chain { step, last, .. } = chain;
        // The second engine's generators are larger, so that this many pass the memory limit.
        if !cfg!(feature = "rquickjs") && matches!(result, Err(Stop::Memory { .. })) {
            continue;
        }
        assert!(
            matches!(&result, Err(Stop::Threw { message, .. }) if message.contains("stack")),
            "{step}, then {last}: {result:?}"
        );
    }
}

#[test]
fn a_short_chain_of_iterator_helpers_still_works() {
    let last = "if (x.toArray().join() !== '101,102') throw 0";
    let chain = chain("[1, 2].values()", "x = x.map((n) => n + 1)", last);
    assert_eq!(chain.run(100), Ok(Value::Number(1.0)));
}

#[test]
fn a_long_chain_of_data_can_be_used_and_freed() {
    for chain in [
        chain("{}", "x = Object.create(x)", "x.key; for (const _ in x);"),
        chain("''", "x += n", "x.indexOf('b')"),
        chain("null", "const y = x; x = () => y", "x = null"),
        chain("null", "x = new Map([[0, x]])", "x = null"),
        chain("{}", "x = { x }; x.self = x", "x = Array(1e6).fill(0), []"),
        chain("{}", "const y = {}; weak.set(y, x); x = y", "x = null"),
        chain("Promise.resolve()", "x = x.then()", "x = null"),
    ] {
        let step = chain.step;
        assert_eq!(chain.run(90_000), Ok(Value::Number(1.0)), "{step}");
    }
    // Some compilers make a loop of this recursion, and with the others it is checked.
    let proxies = chain("[]", "x = new Proxy(x, {})", "Array.isArray(x)").run(90_000);
    assert!(proxies.is_ok() || format!("{proxies:?}").contains("call stack size exceeded"));
    // A text that grows at both ends is a tree of pieces. Balancing it is slow, so this is shorter.
    let text = chain("'a'.repeat(9000)", "x = n + x + n", "x.indexOf('b')");
    assert_eq!(text.run(3_000), Ok(Value::Number(1.0)));
}

/// The engine follows these by recursion, and only the memory limit bounds their length.
#[test]
fn a_chain_that_fills_the_memory_fits_the_stack() {
    let bind = "x = Function.prototype.bind.call(x); delete x.name; x.__proto__ = null";
    let bare_proxy = "x = new Proxy(x, weak)";
    for chain in [
        chain("0", "const y = Symbol(); weak.set(y, x); x = y", "x = null"),
        chain("Map", bind, "weak instanceof x"),
        chain("Map", bare_proxy, "Reflect.construct(Map, [], x)"),
    ] {
        let mut length = 150_000;
        while !matches!(chain.run(length), Err(Stop::Memory { .. })) {
            length += length / 4;
            assert!(length < 5_000_000, "{} needs no memory", chain.step);
        }
    }
}
