//! `wa login`, `wa logout` and `wa whoami`.

use wa_registry::{Address, login};

use super::remote::Remote;
use crate::error::{Exit, Result};
use crate::ui::{Ui, safe_line};

pub fn login(ui: &Ui, remote: &Remote) -> Result {
    let settings = remote.settings();
    let Address::Http(url) = settings.address()? else {
        ui.say("A folder needs no account: its handle is local.");
        return Ok(Exit::Ok);
    };
    let client = settings.anonymous_client(&url)?;
    let pending = login::start(&client)?;
    ui.say(format!(
        "Open {} and enter the code {}",
        safe_line(&pending.verification_url),
        ui.out.strong(&safe_line(&pending.user_code))
    ));
    ui.tell("Waiting for you to confirm it…");
    let (token, handle) = pending.wait(&client)?;
    settings.sign_in(&url, &token, &handle)?;
    ui.say(safe_line(&format!("Signed in to {url} as {handle}.")));
    warn_of_variable(ui, &settings);
    Ok(Exit::Ok)
}

pub fn logout(ui: &Ui, remote: &Remote) -> Result {
    let settings = remote.settings();
    let address = settings.address()?;
    let said = if settings.sign_out(&address)? {
        format!("Signed out of {address}.")
    } else {
        format!("No token was stored for {address}.")
    };
    ui.say(safe_line(&said));
    warn_of_variable(ui, &settings);
    Ok(Exit::Ok)
}

fn warn_of_variable(ui: &Ui, settings: &wa_registry::RegistrySettings) {
    if settings.has_token_variable() {
        ui.tell(format!(
            "{} WELLACTUALLY_TOKEN is set, and is used whatever is stored",
            ui.err.wary("warning:")
        ));
    }
}

pub fn whoami(ui: &Ui, remote: &Remote) -> Result {
    let settings = remote.settings();
    let handle = match settings.address()? {
        Address::Http(url) => settings.client(&url)?.me()?,
        Address::Folder(_) => remote.open(false)?.handle()?,
    };
    ui.say(safe_line(&handle));
    Ok(Exit::Ok)
}
