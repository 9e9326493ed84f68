//! Where values end up: follows each through names, imports and lists to its uses.
//!
//! Scopes are ignored, so two variables of one name in a file count as one with the uses of both.

use std::collections::{HashMap, HashSet};

use swc_core::common::{Span, Spanned};
use swc_core::ecma::ast::*;
use swc_core::ecma::visit::{Visit, VisitWith};
use wa_common::Source;

use super::patterns::PatternText;
use super::syntax::{method_call, regexp_arguments, text_of, unwrapped};

/// Something that holds a value. A number is the index of a file.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Holder {
    Expression(usize, Span),
    Variable(usize, String),
    Export(String),
    /// The key of this name, in any object.
    Property(String),
}

#[derive(Clone, PartialEq, Eq)]
enum Usage {
    /// As a regular expression of which it only matters whether it matches.
    Tested,
    /// As the text of a regular expression, or a part of that.
    Pattern,
    Globs,
    Unknown,
    Into(Holder),
}

#[derive(Default)]
pub(super) struct Flow {
    usages: HashMap<Holder, Vec<Usage>>,
    /// The variables that are imported from a package or from JSON.
    external: HashSet<Holder>,
}

impl Flow {
    pub fn add_file(&mut self, file: usize, source: &Source, program: &Program) {
        program.visit_with(&mut FlowFinder {
            flow: self,
            file,
            source,
            namespaces: HashSet::new(),
        });
    }

    pub fn in_file(&self, file: usize) -> FileFlow<'_> {
        FileFlow { flow: self, file }
    }
}

/// Answers for the expressions of one file.
#[derive(Clone, Copy)]
pub(super) struct FileFlow<'a> {
    flow: &'a Flow,
    file: usize,
}

impl FileFlow<'_> {
    pub fn is_only_tested(self, span: Span) -> bool {
        let usages = self.final_usages(span);
        !usages.is_empty() && usages.iter().all(|usage| *usage == Usage::Tested)
    }

    pub fn is_pattern(self, span: Span) -> bool {
        self.final_usages(span).contains(&Usage::Pattern)
    }

    pub fn is_globs(self, span: Span) -> bool {
        self.final_usages(span).contains(&Usage::Globs)
    }

    /// Whether `expr` is `name` or `name.key`, for a name from a package or from JSON.
    pub fn is_external(self, expr: &Expr) -> bool {
        match unwrapped(expr) {
            Expr::Member(member) => self.is_external(&member.obj),
            Expr::Ident(name) => {
                let variable = Holder::Variable(self.file, name.sym.to_string());
                self.flow.external.contains(&variable)
            }
            _ => false,
        }
    }

    fn final_usages(self, span: Span) -> Vec<Usage> {
        let start = Holder::Expression(self.file, span);
        let mut pending = vec![&start];
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        while let Some(holder) = pending.pop() {
            if !seen.insert(holder) {
                continue;
            }
            let Some(usages) = self.flow.usages.get(holder) else {
                // A name may be unused, but an expression always stands somewhere.
                if matches!(holder, Holder::Expression(..)) {
                    found.push(Usage::Unknown);
                }
                continue;
            };
            for usage in usages {
                match usage {
                    Usage::Into(next) => pending.push(next),
                    other => found.push(other.clone()),
                }
            }
        }
        found
    }
}

struct FlowFinder<'a> {
    flow: &'a mut Flow,
    file: usize,
    source: &'a Source,
    /// The names of `import * as name`.
    namespaces: HashSet<String>,
}

fn export(name: &ModuleExportName) -> Holder {
    Holder::Export(name.atom().to_string())
}

fn default_export() -> Holder {
    Holder::Export("default".to_owned())
}

impl FlowFinder<'_> {
    fn expression(&self, expr: &Expr) -> Holder {
        Holder::Expression(self.file, unwrapped(expr).span())
    }

    fn variable(&self, name: &str) -> Holder {
        Holder::Variable(self.file, name.to_owned())
    }

    fn add(&mut self, holder: Holder, usage: Usage) {
        self.flow.usages.entry(holder).or_default().push(usage);
    }

    fn add_use(&mut self, expr: &Expr, usage: Usage) {
        self.add(self.expression(expr), usage);
    }

    fn bind(&mut self, value: &Expr, pattern: &Pat) {
        if let Some(name) = pattern.as_ident() {
            self.add_use(value, Usage::Into(self.variable(&name.sym)));
        }
    }

    /// `exec(…) !== null` and `search(…) !== -1` only tell whether there is a match.
    fn add_comparison(&mut self, comparison: &BinExpr) {
        let other_side = text_of(self.source, comparison.right.span());
        if other_side == "null" && !comparison.op.may_short_circuit() {
            self.add_condition(&comparison.left);
        } else if let Some(call) = method_call(unwrapped(&comparison.left))
            && let ("search", Some(pattern)) = (call.name, call.first_argument)
            && (other_side == "-1" || (other_side == "0" && comparison.op == BinaryOp::GtEq))
        {
            self.add_use(pattern, Usage::Tested);
        }
    }

    /// In a condition, `exec` and `match` only tell whether there is a match.
    fn add_condition(&mut self, test: &Expr) {
        let test = unwrapped(test);
        if let Expr::Bin(both) = test
            && matches!(both.op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr)
        {
            self.add_condition(&both.left);
            self.add_condition(&both.right);
        } else if let Some(call) = method_call(test) {
            match (call.name, call.first_argument) {
                ("exec", _) => self.add_use(call.object, Usage::Tested),
                ("match", Some(pattern)) => self.add_use(pattern, Usage::Tested),
                _ => {}
            }
        }
    }

    fn add_method_call(&mut self, expr: &Expr) {
        let Some(call) = method_call(expr) else {
            return;
        };
        match (call.name, call.first_argument) {
            ("test", _) => self.add_use(call.object, Usage::Tested),
            (
                "match" | "matchAll" | "search",
                Some(text @ (Expr::Lit(Lit::Str(_)) | Expr::Tpl(_))),
            ) => {
                self.add_use(text, Usage::Pattern);
            }
            ("join", _) => self.add_use(call.object, Usage::Into(self.expression(expr))),
            ("some" | "every" | "findIndex", Some(Expr::Arrow(callback))) => {
                if let Some(entry) = callback.params.first() {
                    self.bind(call.object, entry);
                }
            }
            _ => {}
        }
    }

    /// The values that are put into a text go where the text goes. False if `expr` is no text.
    fn add_holes(&mut self, expr: &Expr, usage: &Usage) -> bool {
        let Some(text) = PatternText::of(self.source, expr) else {
            return false;
        };
        for hole in text.subpatterns {
            self.add(Holder::Expression(self.file, hole), usage.clone());
        }
        true
    }
}

impl Visit for FlowFinder<'_> {
    fn visit_expr(&mut self, node: &Expr) {
        let into_this = Usage::Into(self.expression(node));
        match node {
            Expr::Ident(name) => self.add(self.variable(&name.sym), into_this),
            Expr::Member(member) => {
                if let Some(key) = member.prop.as_ident() {
                    let key = key.sym.to_string();
                    let holder = match member.obj.as_ident() {
                        Some(name) if self.namespaces.contains(name.sym.as_str()) => {
                            Holder::Export(key)
                        }
                        _ => Holder::Property(key),
                    };
                    self.add(holder, into_this);
                }
            }
            Expr::Array(list) => {
                for entry in list.elems.iter().flatten() {
                    self.add_use(&entry.expr, into_this.clone());
                }
            }
            Expr::Bin(comparison) if comparison.op != BinaryOp::Add => {
                self.add_comparison(comparison);
            }
            Expr::Tpl(_) | Expr::TaggedTpl(_) | Expr::Bin(_) => {
                self.add_holes(node, &into_this);
            }
            Expr::Unary(not) if not.op == UnaryOp::Bang => self.add_condition(&not.arg),
            Expr::Cond(choice) => self.add_condition(&choice.test),
            _ => self.add_method_call(node),
        }
        if let Some((pattern, _)) = regexp_arguments(node)
            && !self.add_holes(pattern, &Usage::Pattern)
        {
            self.add_use(pattern, Usage::Pattern);
        }
        node.visit_children_with(self);
    }

    fn visit_if_stmt(&mut self, node: &IfStmt) {
        self.add_condition(&node.test);
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let Some(value) = &node.init {
            self.bind(value, &node.name);
        }
        node.visit_children_with(self);
    }

    fn visit_for_of_stmt(&mut self, node: &ForOfStmt) {
        if let ForHead::VarDecl(declaration) = &node.left
            && let Some(entry) = declaration.decls.first()
        {
            self.bind(&node.right, &entry.name);
        }
        node.visit_children_with(self);
    }

    fn visit_prop(&mut self, node: &Prop) {
        match node {
            Prop::Shorthand(name) if name.sym == "globs" => {
                self.add(self.variable(&name.sym), Usage::Globs);
            }
            Prop::Shorthand(name) => self.add(self.variable(&name.sym), Usage::Unknown),
            Prop::KeyValue(KeyValueProp { key, value })
                if key.as_ident().is_some_and(|key| key.sym == "globs") =>
            {
                self.add_use(value, Usage::Globs);
            }
            Prop::KeyValue(KeyValueProp { key, value }) => {
                if let Some(key) = key.as_ident() {
                    self.add_use(value, Usage::Into(Holder::Property(key.sym.to_string())));
                }
            }
            _ => {}
        }
        node.visit_children_with(self);
    }

    fn visit_assign_pat_prop(&mut self, node: &AssignPatProp) {
        let name = &node.key.sym;
        self.add(
            Holder::Property(name.to_string()),
            Usage::Into(self.variable(name)),
        );
        node.visit_children_with(self);
    }

    fn visit_import_decl(&mut self, node: &ImportDecl) {
        let from = node.src.value.to_string_lossy();
        for specifier in &node.specifiers {
            let local = &specifier.local().sym;
            let variable = self.variable(local);
            if !from.starts_with('.') || from.ends_with(".json") {
                self.flow.external.insert(variable.clone());
            }
            let exported = match specifier {
                ImportSpecifier::Named(named) => match &named.imported {
                    Some(name) => export(name),
                    None => Holder::Export(local.to_string()),
                },
                ImportSpecifier::Default(_) => default_export(),
                ImportSpecifier::Namespace(_) => {
                    self.namespaces.insert(local.to_string());
                    continue;
                }
            };
            self.add(exported, Usage::Into(variable));
        }
    }

    fn visit_export_decl(&mut self, node: &ExportDecl) {
        if let Decl::Var(declaration) = &node.decl {
            for declared in &declaration.decls {
                if let Some(name) = declared.name.as_ident() {
                    let exported = Holder::Export(name.sym.to_string());
                    self.add(self.variable(&name.sym), Usage::Into(exported));
                }
            }
        }
        node.visit_children_with(self);
    }

    fn visit_export_named_specifier(&mut self, node: &ExportNamedSpecifier) {
        let into_export = Usage::Into(export(node.exported.as_ref().unwrap_or(&node.orig)));
        // The name is a variable of this file, or in `export … from` another file's export.
        self.add(self.variable(&node.orig.atom()), into_export.clone());
        self.add(export(&node.orig), into_export);
    }

    fn visit_export_default_expr(&mut self, node: &ExportDefaultExpr) {
        self.add_use(&node.expr, Usage::Into(default_export()));
        node.visit_children_with(self);
    }
}
