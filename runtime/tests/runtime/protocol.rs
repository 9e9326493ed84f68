//! The SDK's `host.d.ts` and the host's `Request` describe the same protocol.

use std::collections::BTreeSet;

use wa_runtime::protocol::Request;
use wa_runtime::{EventKind, Value};

const HOST_TYPES: &str = include_str!("../../../sdk/ts/host.d.ts");
const DECODER: &str = include_str!("../../src/protocol/request.rs");

struct Parameter {
    name: &'static str,
    /// Its TypeScript type.
    written_type: &'static str,
}

/// The parameters of each overload of `ask`.
fn overloads() -> Vec<Vec<Parameter>> {
    let mut overloads = Vec::new();
    for declaration in HOST_TYPES.split("export function ask(").skip(1) {
        let (list, _) = declaration.split_once(')').unwrap();
        let mut parameters = Vec::new();
        for parameter in list.trim().split_terminator(',') {
            let (name, written_type) = parameter.trim().split_once(": ").unwrap();
            parameters.push(Parameter { name, written_type });
        }
        overloads.push(parameters);
    }
    overloads
}

/// The texts between double quotes.
fn literals(source: &str) -> impl Iterator<Item = &str> {
    source.split('"').skip(1).step_by(2)
}

/// Every value of a union of texts, or else two values of the type.
fn samples(written_type: &str) -> Vec<Value> {
    match written_type {
        "string" | "string | undefined" | "Stack" | "Numbers" | "unknown" => {
            vec!["1".into(), "2".into()]
        }
        "number" => vec![Value::Number(1.0), Value::Number(2.0)],
        "boolean" => vec![Value::Bool(true), Value::Bool(false)],
        union if union.starts_with('"') => literals(union).map(Value::from).collect(),
        alias => {
            let (_, rest) = HOST_TYPES.split_once(&format!("type {alias} =")).unwrap();
            let (union, _) = rest.split_once(';').unwrap();
            literals(union).map(Value::from).collect()
        }
    }
}

fn first_samples(parameters: &[Parameter]) -> Vec<Value> {
    parameters
        .iter()
        .map(|parameter| samples(parameter.written_type).remove(0))
        .collect()
}

#[track_caller]
fn decoded(arguments: &[Value]) -> String {
    match Request::decode(arguments) {
        Some(request) => format!("{request:?}"),
        None => panic!("the host does not know the request {arguments:?}"),
    }
}

/// The name of the first field in which two decoded requests differ.
fn changed_field<'a>(before: &'a str, after: &str) -> Option<&'a str> {
    let mut pairs = before.bytes().zip(after.bytes());
    let offset = pairs.position(|(old, new)| old != new)?;
    let (up_to_name, _) = before[..offset].rsplit_once(": ")?;
    up_to_name.rsplit(' ').next()
}

#[test]
fn each_parameter_arrives_in_the_field_of_its_name() {
    for parameters in overloads() {
        let arguments = first_samples(&parameters);
        let before = decoded(&arguments);
        for (index, parameter) in parameters.iter().enumerate() {
            for sample in samples(parameter.written_type).into_iter().skip(1) {
                let mut changed = arguments.clone();
                changed[index] = sample;
                let after = decoded(&changed);
                let field = changed_field(&before, &after).map(|name| name.replace('_', ""));
                assert_eq!(field, Some(parameter.name.to_lowercase()), "{after}");
            }
        }
    }
}

#[test]
fn the_host_reads_no_argument_that_is_not_declared() {
    for parameters in overloads() {
        let arguments = first_samples(&parameters);
        for extra in ["1".into(), Value::Bool(true)] {
            let longer = [arguments.clone(), vec![extra]].concat();
            assert_eq!(decoded(&longer), decoded(&arguments));
        }
    }
}

#[test]
fn both_sides_have_the_same_requests() {
    let mut declared = BTreeSet::new();
    for parameters in overloads() {
        declared.extend(literals(parameters[0].written_type));
    }
    let mut decoded = BTreeSet::new();
    for line in DECODER.lines() {
        if let Some((pattern, _)) = line.split_once(" => ") {
            decoded.extend(literals(pattern));
        }
    }
    assert!(declared.contains("detect"), "{declared:?}");
    assert_eq!(declared, decoded);
}

#[test]
fn both_sides_have_the_same_kinds_of_event() {
    let mut declared = BTreeSet::new();
    for parameter in overloads().iter().flatten() {
        if parameter.name == "detail" {
            declared.extend(literals(parameter.written_type));
        }
    }
    let schema = schemars::schema_for!(EventKind);
    let names = schema.get("enum").unwrap().as_array().unwrap();
    let known: BTreeSet<&str> = names.iter().map(|name| name.as_str().unwrap()).collect();
    assert_eq!(declared, known);
}

#[test]
fn what_is_no_request_is_not_decoded() {
    for arguments in [
        vec![],
        vec![Value::Number(1.0)],
        vec!["unheard-of".into()],
        vec!["fs".into(), "unlink".into(), "a".into()],
        vec!["handler".into(), Value::Number(-1.0)],
    ] {
        assert!(Request::decode(&arguments).is_none(), "{arguments:?}");
    }
}
