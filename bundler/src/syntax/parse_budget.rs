//! Stops swc's parser before deep nesting overflows the stack, or makes it backtrack for ever.
//!
//! The parser recurses on far more than brackets, so no scan of the text can predict it. This lexer
//! watches the real stack and counts the tokens, and ends the input once either is used up.

use std::cell::Cell;

use swc_core::common::{BytePos, Span};
use swc_core::ecma::ast::EsVersion;
use swc_core::ecma::atoms::Atom;
use swc_core::ecma::parser::error::Error;
use swc_core::ecma::parser::input::Tokens;
use swc_core::ecma::parser::unstable::{Token, TokenAndSpan, TokenFlags, TokenValue};
use swc_core::ecma::parser::{Context, Lexer, SyntaxFlags};

/// Enough for the deepest source that is allowed. Unoptimised frames are far larger.
pub const STACK: usize = if cfg!(debug_assertions) {
    128 << 20
} else {
    16 << 20
};

/// Backtracking reads tokens again, so honest code needs more of them than it has bytes.
const TOKENS_PER_BYTE: usize = 8;
const SPARE_TOKENS: usize = 2_000_000;

/// The stack and the tokens that parsing one file may use.
pub struct ParseBudget {
    stack_start: usize,
    tokens_left: Cell<usize>,
    /// The token at which the budget ran out.
    pub spent_at: Cell<Option<Span>>,
}

impl ParseBudget {
    pub fn new(source_bytes: usize) -> Self {
        Self {
            stack_start: stack_position(),
            tokens_left: Cell::new(source_bytes * TOKENS_PER_BYTE + SPARE_TOKENS),
            spent_at: Cell::new(None),
        }
    }
}

fn stack_position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(std::hint::black_box(&marker)).addr()
}

#[derive(Clone)]
pub struct GuardedLexer<'a> {
    pub lexer: Lexer<'a>,
    pub budget: &'a ParseBudget,
}

/// Implements methods of `Tokens` by calling those of the inner lexer.
macro_rules! forward {
    ($(fn $name:ident(&self $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        $(fn $name(&self $(, $argument: $type)*) $(-> $result)? {
            Tokens::$name(&self.lexer $(, $argument)*)
        })*
    };
    ($(fn $name:ident(&mut self $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;)*) => {
        $(fn $name(&mut self $(, $argument: $type)*) $(-> $result)? {
            Tokens::$name(&mut self.lexer $(, $argument)*)
        })*
    };
}

impl<'a> Tokens for GuardedLexer<'a> {
    type Checkpoint = <Lexer<'a> as Tokens>::Checkpoint;

    fn next_token(&mut self) -> TokenAndSpan {
        let ParseBudget {
            stack_start,
            tokens_left,
            spent_at,
        } = self.budget;
        if let Some(span) = spent_at.get() {
            return TokenAndSpan::new(Token::Eof, span, false);
        }
        let next = Tokens::next_token(&mut self.lexer);
        tokens_left.set(tokens_left.get() - 1);
        if tokens_left.get() == 0 || stack_start.abs_diff(stack_position()) > STACK {
            spent_at.set(Some(next.span));
        }
        next
    }

    forward! {
        fn ctx(&self) -> Context;
        fn syntax(&self) -> SyntaxFlags;
        fn target(&self) -> EsVersion;
        fn checkpoint_save(&self) -> Self::Checkpoint;
        fn read_string(&self, span: Span) -> &str;
        fn read_atom(&self, span: Span) -> Atom;
        fn start_pos(&self) -> BytePos;
        fn end_pos(&self) -> BytePos;
        fn has_errors(&self) -> bool;
        fn diagnostic_checkpoint_save(&self) -> (usize, usize);
        fn token_flags(&self) -> TokenFlags;
        fn clone_token_value(&self) -> Option<TokenValue>;
        fn get_token_value(&self) -> Option<&TokenValue>;
    }

    forward! {
        fn set_ctx(&mut self, context: Context);
        fn ctx_mut(&mut self) -> &mut Context;
        fn checkpoint_load(&mut self, checkpoint: Self::Checkpoint);
        fn set_expr_allowed(&mut self, allow: bool);
        fn set_next_regexp(&mut self, start: Option<BytePos>);
        fn add_error(&mut self, error: Error);
        fn add_module_mode_error(&mut self, error: Error);
        fn take_errors(&mut self) -> Vec<Error>;
        fn diagnostic_checkpoint_load(&mut self, checkpoint: (usize, usize));
        fn take_script_module_errors(&mut self) -> Vec<Error>;
        fn update_token_flags(&mut self, update: impl FnOnce(&mut TokenFlags));
        fn take_token_value(&mut self) -> Option<TokenValue>;
        fn set_token_value(&mut self, value: Option<TokenValue>);
        fn first_token(&mut self) -> TokenAndSpan;
        fn scan_jsx_token(&mut self) -> TokenAndSpan;
        fn scan_jsx_open_el_terminal_token(&mut self) -> TokenAndSpan;
        fn rescan_jsx_open_el_terminal_token(&mut self, reset: BytePos) -> TokenAndSpan;
        fn rescan_jsx_token(&mut self, reset: BytePos) -> TokenAndSpan;
        fn rescan_type_gt(&mut self, span: Span) -> TokenAndSpan;
        fn scan_jsx_identifier(&mut self, start: BytePos) -> TokenAndSpan;
        fn scan_jsx_attribute_value(&mut self) -> TokenAndSpan;
        fn rescan_template_token(&mut self, start: BytePos, back_tick: bool) -> TokenAndSpan;
    }
}
