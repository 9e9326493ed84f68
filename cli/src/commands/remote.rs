//! The `--registry` flag, and the registry that it leads to.

use wa_registry::{Address, FolderRegistry, Registry, RegistrySettings};

use crate::error::Result;

#[derive(clap::Args)]
pub struct Remote {
    /// A registry's address, or a folder [default: WELLACTUALLY_REGISTRY, then config.json, then the public one]
    #[arg(long, value_name = "URL|FOLDER")]
    registry: Option<String>,
}

impl Remote {
    pub fn settings(&self) -> RegistrySettings {
        RegistrySettings::from_environment(self.registry.as_deref())
    }

    /// Nothing is sent yet. With `to_write`, a server's registry needs a token.
    pub fn open(&self, to_write: bool) -> Result<Box<dyn Registry>> {
        let settings = self.settings();
        Ok(match settings.address()? {
            Address::Folder(path) => Box::new(FolderRegistry::open(&path)?),
            Address::Http(url) => {
                let client = settings.client(&url)?;
                if to_write {
                    client.check_signed_in()?;
                }
                Box::new(client)
            }
        })
    }
}
