//! `wa login`, `wa logout` and `wa whoami`, and the registry that a request names.

use std::path::Path;

use wa_common::Diagnostic;
use wa_registry::{Address, FolderRegistry, Registry, RegistrySettings, login};

use crate::{Observer, Operation, Progress, Report, Result, codes};

/// The value of `--registry`. Without one, the environment and the stored settings decide.
#[derive(Clone, Default)]
pub struct RegistryChoice(pub Option<String>);

impl RegistryChoice {
    pub(crate) fn settings(&self) -> RegistrySettings {
        RegistrySettings::from_environment(self.0.as_deref())
    }

    /// Nothing is sent yet.
    pub(crate) fn open_to_read(&self) -> Result<Box<dyn Registry>> {
        let settings = self.settings();
        Ok(match settings.address()? {
            Address::Folder(path) => Box::new(FolderRegistry::open(&path)?),
            Address::Http(url) => Box::new(settings.client(&url)?),
        })
    }

    /// Nothing is sent yet, but a server's registry needs a token.
    pub(crate) fn open_to_write(&self) -> Result<Box<dyn Registry>> {
        let settings = self.settings();
        let Address::Http(url) = settings.address()? else {
            return self.open_to_read();
        };
        let client = settings.client(&url)?;
        client.check_signed_in()?;
        Ok(Box::new(client))
    }
}

pub struct LoginRequest {
    pub registry: RegistryChoice,
}

/// What the person has to enter in a browser, and where.
pub struct LoginCode {
    pub url: String,
    pub code: String,
}

pub enum LoginReport {
    FolderNeedsNoAccount,
    SignedIn { registry: String, handle: String },
}

impl Report for LoginReport {}

impl Operation for LoginRequest {
    type Part = LoginCode;
    type Report = LoginReport;

    fn run(&self, _: &Path, observer: &mut dyn Observer<LoginCode>) -> Result<LoginReport> {
        let settings = self.registry.settings();
        let Address::Http(url) = settings.address()? else {
            return Ok(LoginReport::FolderNeedsNoAccount);
        };
        let client = settings.anonymous_client(&url)?;
        let pending = login::start(&client)?;
        observer.part(&LoginCode {
            url: pending.verification_url.clone(),
            code: pending.user_code.clone(),
        });
        let (token, handle) = pending.wait(&client)?;
        settings.sign_in(&url, &token, &handle)?;
        warn_of_token_variable(&settings, observer);
        Ok(LoginReport::SignedIn {
            registry: url.to_string(),
            handle,
        })
    }
}

pub struct LogoutRequest {
    pub registry: RegistryChoice,
}

pub struct LogoutReport {
    pub registry: String,
    pub had_token: bool,
}

impl Report for LogoutReport {}

impl Operation for LogoutRequest {
    type Part = ();
    type Report = LogoutReport;

    fn run(&self, _: &Path, observer: &mut dyn Observer<()>) -> Result<LogoutReport> {
        let settings = self.registry.settings();
        let address = settings.address()?;
        let had_token = settings.sign_out(&address)?;
        warn_of_token_variable(&settings, observer);
        Ok(LogoutReport {
            registry: address.to_string(),
            had_token,
        })
    }
}

fn warn_of_token_variable<Part>(settings: &RegistrySettings, observer: &mut dyn Observer<Part>) {
    if settings.has_token_variable() {
        let message = "WELLACTUALLY_TOKEN is set, and is used whatever is stored";
        observer.progress(Progress::Notice(&Diagnostic::new(
            codes::TOKEN_OVERRIDDEN,
            message,
        )));
    }
}

pub struct WhoamiRequest {
    pub registry: RegistryChoice,
}

pub struct WhoamiReport {
    pub handle: String,
}

impl Report for WhoamiReport {}

impl Operation for WhoamiRequest {
    type Part = ();
    type Report = WhoamiReport;

    fn run(&self, _: &Path, _: &mut dyn Observer<()>) -> Result<WhoamiReport> {
        let settings = self.registry.settings();
        let handle = match settings.address()? {
            // The server is asked even when a handle is stored, which shows that the token works.
            Address::Http(url) => settings.client(&url)?.me()?,
            Address::Folder(_) => self.registry.open_to_read()?.handle()?,
        };
        Ok(WhoamiReport { handle })
    }
}
