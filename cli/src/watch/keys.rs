//! The keys that vitest users know, and the line on which a filter is typed.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

pub(super) const HELP: &str = "\
  a      run all, without filters
  f      run the failed principles
  t      filter by test name
  p      filter by path
  Enter  run again
  q      quit
  h      show or hide these keys";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Filter {
    TestName,
    Path,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum KeyAction {
    RunAll,
    RunFailed,
    RunAgain,
    /// A filter without a text is cleared.
    SetFilter(Filter, Option<String>),
    Quit,
    Interrupt,
    Redraw,
}

#[derive(Default)]
pub(super) struct Keyboard {
    /// The filter that is being typed, with its text so far.
    pub(super) typing: Option<(Filter, String)>,
    pub(super) shows_help: bool,
}

impl Keyboard {
    pub(super) fn press(&mut self, key: KeyEvent) -> KeyAction {
        // Windows reports AltGr, with which many keyboards type \ and [, as Ctrl and Alt together.
        let is_alt_gr = key.modifiers.contains(KeyModifiers::ALT);
        if key.modifiers.contains(KeyModifiers::CONTROL) && !is_alt_gr {
            return self.press_with_control(key.code);
        }
        match (key.code, &mut self.typing) {
            (KeyCode::Enter, _) => return self.enter(),
            (KeyCode::Esc, _) => self.typing = None,
            (KeyCode::Backspace, Some((_, text))) => {
                text.pop();
            }
            (KeyCode::Char(typed), Some((_, text))) => text.push(typed),
            (KeyCode::Char('a'), None) => return KeyAction::RunAll,
            (KeyCode::Char('f'), None) => return KeyAction::RunFailed,
            (KeyCode::Char('q'), None) => return KeyAction::Quit,
            (KeyCode::Char('t'), None) => self.typing = Some((Filter::TestName, String::new())),
            (KeyCode::Char('p'), None) => self.typing = Some((Filter::Path, String::new())),
            (KeyCode::Char('h'), None) => self.shows_help = !self.shows_help,
            _ => {}
        }
        KeyAction::Redraw
    }

    fn press_with_control(&mut self, code: KeyCode) -> KeyAction {
        match code {
            KeyCode::Char('c') => KeyAction::Interrupt,
            KeyCode::Char('d') if self.typing.is_none() => KeyAction::Quit,
            // In raw mode a line feed arrives as Ctrl+J.
            KeyCode::Char('j') | KeyCode::Enter => self.enter(),
            _ => KeyAction::Redraw,
        }
    }

    fn enter(&mut self) -> KeyAction {
        match self.typing.take() {
            None => KeyAction::RunAgain,
            Some((filter, text)) if text.is_empty() => KeyAction::SetFilter(filter, None),
            Some((filter, text)) => KeyAction::SetFilter(filter, Some(text)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The action of the last key. `\n` is Enter, `<` Backspace, `~` Escape, and a capital is
    /// that letter with Ctrl.
    fn after(keys: &str) -> KeyAction {
        let mut keyboard = Keyboard::default();
        let mut action = KeyAction::Redraw;
        for key in keys.chars() {
            action = keyboard.press(match key {
                '\n' => KeyCode::Enter.into(),
                '<' => KeyCode::Backspace.into(),
                '~' => KeyCode::Esc.into(),
                'A'..='Z' => KeyEvent::new(
                    KeyCode::Char(key.to_ascii_lowercase()),
                    KeyModifiers::CONTROL,
                ),
                _ => KeyCode::Char(key).into(),
            });
        }
        action
    }

    #[test]
    fn single_keys_act_at_once() {
        assert_eq!(after("a"), KeyAction::RunAll);
        assert_eq!(after("f"), KeyAction::RunFailed);
        assert_eq!(after("\n"), KeyAction::RunAgain);
        assert_eq!(after("J"), KeyAction::RunAgain);
        assert_eq!(after("q"), KeyAction::Quit);
        assert_eq!(after("D"), KeyAction::Quit);
        assert_eq!(after("A"), KeyAction::Redraw);
    }

    #[test]
    fn a_character_from_alt_gr_is_text() {
        let mut keyboard = Keyboard::default();
        keyboard.press(KeyCode::Char('t').into());
        let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
        keyboard.press(KeyEvent::new(KeyCode::Char('['), alt_gr));
        assert_eq!(keyboard.typing, Some((Filter::TestName, "[".to_owned())));
    }

    #[test]
    fn while_a_filter_is_typed_letters_are_text() {
        let name = |text: &str| KeyAction::SetFilter(Filter::TestName, Some(text.to_owned()));
        assert_eq!(after("tqafé\n"), name("qafé"));
        assert_eq!(after("taé<b\n"), name("ab"));
        assert_eq!(after("p\n"), KeyAction::SetFilter(Filter::Path, None));
        assert_eq!(after("tab~q"), KeyAction::Quit);
        assert_eq!(after("tD"), KeyAction::Redraw);
        assert_eq!(after("tC"), KeyAction::Interrupt);
    }
}
