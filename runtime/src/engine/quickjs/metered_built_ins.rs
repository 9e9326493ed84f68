//! Wrappers for the built-ins that can read a whole text or list in what the engine counts as one
//! step. Each calls the real built-in, and charges the [`Meter`] for how far that read. They are
//! only in runs whose work is counted.

use std::ffi::{CStr, c_int};
use std::slice;

use rquickjs::qjs::{self, JSContext, JSValue};

use super::callbacks::ActiveRun;
use super::context::{EngineContext, JsResult, checked};
use super::meter::{Meter, PATTERN_STEP, STEPS_PER_INTERRUPT};

// The costs, in nanoseconds.
const SEARCHED_CHARACTER: f64 = 0.6;
/// The engine skips to the first character of what it looks for, which is far quicker.
const SKIPPED_CHARACTER: f64 = 0.04;
const COMPARED_ITEM: f64 = 5.0;
const CONVERTED_CHARACTER: f64 = 6.0;
const SPLIT_PIECE: f64 = 80.0;
const MOVED_ITEM: f64 = 10.0;
const COPIED_ITEM: f64 = 50.0;
const SORTED_PAIR: f64 = 35.0;
const JSON_CHARACTER: f64 = 25.0;
const PATTERN_CALL: f64 = 200.0;
const PATTERN_MATCH: f64 = 600.0;
/// A pattern takes about this many steps to find that no match starts at a character.
const STEPS_PER_POSITION: f64 = 3.0;
/// Each alternative takes one more step, and a long pattern has about one in this many characters.
const CHARACTERS_PER_ALTERNATIVE: f64 = 25.0;
/// Below this length, a closer look would cost more than the call.
const SHORT: f64 = 200.0;
/// The same for a pattern, which takes far longer over each character.
const FEW_POSITIONS: f64 = 16.0;

/// How much of its text or list a built-in reads.
#[derive(Clone, Copy)]
enum Reading {
    UpToIndex,
    /// The same, but the result does not say where the search ended.
    UpToFind,
    Backwards,
    Everything,
    Pieces,
    Pattern,
    /// It moves the items of its list by one place.
    Moving,
    /// It goes through all items of its list.
    Items,
    /// It copies the items of its result.
    Copying,
    Sorting,
    Json,
}

const BUILT_INS: [(&CStr, &CStr, Reading); 20] = [
    (c"String", c"includes", Reading::UpToFind),
    (c"String", c"indexOf", Reading::UpToIndex),
    (c"String", c"lastIndexOf", Reading::Backwards),
    (c"String", c"split", Reading::Pieces),
    (c"String", c"toLowerCase", Reading::Everything),
    (c"String", c"toUpperCase", Reading::Everything),
    (c"String", c"normalize", Reading::Everything),
    (c"Array", c"includes", Reading::UpToFind),
    (c"Array", c"indexOf", Reading::UpToIndex),
    (c"Array", c"lastIndexOf", Reading::Backwards),
    (c"Array", c"shift", Reading::Moving),
    (c"Array", c"unshift", Reading::Moving),
    (c"Array", c"splice", Reading::Moving),
    (c"Array", c"join", Reading::Items),
    (c"Array", c"concat", Reading::Copying),
    (c"Array", c"slice", Reading::Copying),
    (c"Array", c"sort", Reading::Sorting),
    (c"JSON", c"parse", Reading::Json),
    (c"JSON", c"stringify", Reading::Json),
    // `test`, `match`, `replace` and the others all call it.
    (c"RegExp", c"exec", Reading::Pattern),
];

/// Replaces the built-ins, until the next restore.
pub(super) fn install(context: EngineContext) -> JsResult<()> {
    // All are read first, so that each wrapper gets the real `indexOf`.
    let mut replacements = Vec::new();
    for (number, (class, name, reading)) in BUILT_INS.into_iter().enumerate() {
        let class = context.property(context.global(), class)?;
        let prototype = match reading {
            Reading::Json => class,
            _ => context.property(class, c"prototype")?,
        };
        let mut real = [
            context.property(prototype, name)?,
            context.property(prototype, c"indexOf")?,
        ];
        let wrapper = context.closure(wrapper, number as c_int, &mut real)?;
        replacements.push((prototype, name, wrapper));
    }
    for (prototype, name, wrapper) in replacements {
        context.set_property(prototype, name, wrapper)?;
    }
    Ok(())
}

unsafe extern "C" fn wrapper(
    raw: *mut JSContext,
    this: JSValue,
    count: c_int,
    arguments: *mut JSValue,
    number: c_int,
    real: *mut JSValue,
) -> JSValue {
    // SAFETY: wrappers exist only during a run, when the opaque value is a live `ActiveRun`. The
    // engine passes its live context, `count` live arguments, and the two values of `install`.
    let (run, call) = unsafe {
        let call = BuiltInCall {
            context: EngineContext::new(raw),
            this,
            arguments: match count {
                0 => &[],
                _ => slice::from_raw_parts(arguments, count as usize),
            },
            real: *real,
            index_of: *real.add(1),
        };
        (&*qjs::JS_GetContextOpaque(raw).cast::<ActiveRun>(), call)
    };
    let Some(meter) = &run.meter else {
        return call.call(call.real, call.arguments);
    };
    let (_, _, reading) = BUILT_INS[number as usize];
    let Ok(result) = call.run_and_charge(reading, meter) else {
        return qjs::JS_EXCEPTION;
    };
    // Thousands of long searches fit between two interrupts.
    if meter.passed_limit(run.heap) {
        call.context.free(result);
        return call.context.interrupt();
    }
    result
}

/// One call of a wrapper. All its values are live, which each `unsafe` block below relies on.
struct BuiltInCall<'a> {
    context: EngineContext,
    this: JSValue,
    arguments: &'a [JSValue],
    real: JSValue,
    index_of: JSValue,
}

impl BuiltInCall<'_> {
    fn run_and_charge(&self, reading: Reading, meter: &Meter) -> JsResult<JSValue> {
        // A pattern's call changes this.
        let last_index = match reading {
            Reading::Pattern => self.number_in(self.this, c"lastIndex"),
            _ => None,
        };
        let was_in_pattern = meter.is_in_pattern.replace(last_index.is_some());
        let result = self.call(self.real, self.arguments);
        meter.is_in_pattern.set(was_in_pattern);
        let result = checked(result)?;

        meter.charge(match reading {
            Reading::UpToIndex => self.cost_of_search(number(result)),
            Reading::UpToFind if number(result) == Some(1.0) => self.cost_of_find(),
            Reading::UpToFind => self.cost_of_search(None),
            Reading::Backwards => self.cost_of_search_backwards(result),
            Reading::Everything => self.length(self.this) * CONVERTED_CHARACTER,
            Reading::Pieces => self.cost_of_split(result),
            Reading::Pattern => self.cost_of_pattern(last_index.unwrap_or(0.0), result),
            Reading::Moving => self.length(self.this) * MOVED_ITEM,
            Reading::Items => self.length(self.this) * COPIED_ITEM,
            Reading::Copying => self.length(result) * COPIED_ITEM,
            Reading::Sorting => self.cost_of_sort(),
            Reading::Json => self.length_of_json(result) * JSON_CHARACTER,
        });
        Ok(result)
    }

    /// A search from the second argument to `found`, or to the end.
    fn cost_of_search(&self, found: Option<f64>) -> f64 {
        let end = match found {
            Some(index) if index >= 0.0 => index,
            _ => self.length(self.this),
        };
        let start = number(self.argument(1)).unwrap_or(0.0).max(0.0);
        let distance = (end - start).max(0.0);
        if !is_text(self.this) {
            distance * COMPARED_ITEM
        } else if distance > SHORT && self.can_skip_to(end) {
            distance * SKIPPED_CHARACTER
        } else {
            distance * SEARCHED_CHARACTER
        }
    }

    fn cost_of_find(&self) -> f64 {
        if self.length(self.this) < SHORT {
            return 0.0;
        }
        self.cost_of_search(self.find(self.argument(0)))
    }

    /// Whether the first character of what is searched for is nowhere before `end`.
    fn can_skip_to(&self, end: f64) -> bool {
        if !is_text(self.argument(0)) {
            return false;
        }
        let Ok(first) = self.context.property(self.argument(0), c"0") else {
            return false;
        };
        let found = self.find(first);
        self.context.free(first);
        found.is_some_and(|index| index < 0.0 || index >= end)
    }

    fn cost_of_search_backwards(&self, result: JSValue) -> f64 {
        let length = self.length(self.this);
        let start = number(self.argument(1)).unwrap_or(length).min(length);
        (start - number(result).unwrap_or(0.0)).max(0.0) * COMPARED_ITEM
    }

    fn cost_of_sort(&self) -> f64 {
        let items = self.length(self.this).max(1.0);
        items * items.log2().ceil() * SORTED_PAIR
    }

    /// The text is the argument of `parse`, and the result of `stringify`.
    fn length_of_json(&self, result: JSValue) -> f64 {
        let text = [self.argument(0), result]
            .into_iter()
            .find(|value| is_text(*value));
        text.map_or(0.0, |text| self.length(text))
    }

    fn cost_of_split(&self, pieces: JSValue) -> f64 {
        let cost = self.length(pieces) * SPLIT_PIECE;
        let stops_early = self.arguments.len() > 1;
        if stops_early {
            return cost;
        }
        cost + self.length(self.this) * SKIPPED_CHARACTER
    }

    /// The engine counts a pattern's steps anew in each call, so interrupts miss those of a short
    /// call, and the last of a long one.
    fn cost_of_pattern(&self, last_index: f64, found: JSValue) -> f64 {
        let (end, cost) = match self.number_in(found, c"index") {
            Some(index) => (index, PATTERN_CALL + PATTERN_MATCH),
            None => (self.length(self.argument(0)), PATTERN_CALL),
        };
        let mut positions = (end - last_index).max(0.0);
        if positions > SHORT && self.number_in(self.this, c"sticky") == Some(1.0) {
            positions = 0.0;
        }
        let mut alternatives = 0.0;
        if positions > FEW_POSITIONS {
            alternatives = self.length_of_pattern() / CHARACTERS_PER_ALTERNATIVE;
        }
        let steps = positions * (STEPS_PER_POSITION + alternatives);
        cost + steps.min(STEPS_PER_INTERRUPT) * PATTERN_STEP
    }

    fn length_of_pattern(&self) -> f64 {
        let Ok(source) = self.context.property(self.this, c"source") else {
            return 0.0;
        };
        let length = self.length(source);
        self.context.free(source);
        length
    }

    /// What the real `indexOf` gives for `wanted`, from where this call started.
    fn find(&self, wanted: JSValue) -> Option<f64> {
        // Anything else would be converted once more, by a script's own code.
        let start = number(self.argument(1)).unwrap_or(0.0);
        if is_text(self.this) && !is_text(wanted) {
            return None;
        }
        number(self.call(self.index_of, &[wanted, qjs::JS_NewFloat64(start)]))
    }

    fn call(&self, function: JSValue, arguments: &[JSValue]) -> JSValue {
        let count = arguments.len() as c_int;
        let arguments = arguments.as_ptr().cast_mut();
        // SAFETY: the pointer and the count are those of one slice, which `JS_Call` only reads.
        unsafe { qjs::JS_Call(self.context.raw(), function, self.this, count, arguments) }
    }

    fn argument(&self, index: usize) -> JSValue {
        let argument = self.arguments.get(index);
        argument.copied().unwrap_or(qjs::JS_UNDEFINED)
    }

    /// Zero for what is neither a text nor a list.
    fn length(&self, value: JSValue) -> f64 {
        let mut length = 0;
        // SAFETY: the value is live, and the pointer is to a local.
        unsafe {
            if is_text(value) || qjs::JS_IsArray(value) {
                qjs::JS_GetLength(self.context.raw(), value, &mut length);
            }
        }
        length as f64
    }

    fn number_in(&self, object: JSValue, key: &CStr) -> Option<f64> {
        // SAFETY: the function only reads the value's tag.
        if !unsafe { qjs::JS_IsObject(object) } {
            return None;
        }
        let property = self.context.property(object, key).ok()?;
        let found = number(property);
        self.context.free(property);
        found
    }
}

/// A number's value, or 1 and 0 for true and false.
fn number(value: JSValue) -> Option<f64> {
    // SAFETY: each payload is read under its own tag.
    unsafe {
        match qjs::JS_VALUE_GET_NORM_TAG(value) {
            qjs::JS_TAG_INT | qjs::JS_TAG_BOOL => Some(qjs::JS_VALUE_GET_INT(value).into()),
            qjs::JS_TAG_FLOAT64 => Some(qjs::JS_VALUE_GET_FLOAT64(value)),
            _ => None,
        }
    }
}

fn is_text(value: JSValue) -> bool {
    // SAFETY: the function only reads the value's tag.
    let tag = unsafe { qjs::JS_VALUE_GET_TAG(value) };
    matches!(tag, qjs::JS_TAG_STRING | qjs::JS_TAG_STRING_ROPE)
}
