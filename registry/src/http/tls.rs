//! Which certificate authorities `wa` trusts: Mozilla's, the system's, and those in the files that
//! the user names. The system's store is read as a file, which needs no library of the system.

use std::io;
use std::path::Path;
use std::sync::Arc;

use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig, parse_pem};
use wa_common::files::read_capped;
use wa_common::text::without_bom;

use crate::settings::variable;
use crate::{RegistryError, Result};

/// OpenSSL's variable, and Node's, which the plugin honours.
const FILE_VARIABLES: [&str; 2] = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"];
const MAX_PEM_BYTES: usize = 8 << 20;

pub(super) fn config() -> Result<TlsConfig> {
    let mut roots = Vec::new();
    for root in webpki_root_certs::TLS_SERVER_ROOT_CERTS {
        roots.push(Certificate::from_der(root));
    }
    // The system's store is no choice of the user's, so one that cannot be read is skipped.
    if let Some(store) = openssl_probe::probe().cert_file {
        roots.extend(certificates_in(&store).unwrap_or_default());
    }
    for name in FILE_VARIABLES {
        let Some(path) = variable(name) else {
            continue;
        };
        let named =
            certificates_in(Path::new(&path)).map_err(|why| RegistryError::BadVariable {
                variable: name,
                why: format!("it names {path}, and {why}"),
            })?;
        roots.extend(named);
    }
    #[expect(deprecated, reason = "ring lacks only post-quantum key exchange")]
    let provider = rustls::crypto::ring::default_provider();
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(provider))
        .root_certs(RootCerts::from(roots))
        .build())
}

fn certificates_in(path: &Path) -> Result<Vec<Certificate<'static>>, String> {
    let bytes = read_capped(path, MAX_PEM_BYTES).map_err(|cause| cause.to_string())?;
    let text = String::from_utf8_lossy(&bytes);
    let mut certificates = Vec::new();
    for item in parse_pem(without_bom(&text).as_bytes()) {
        match item {
            Ok(PemItem::Certificate(certificate)) => certificates.push(certificate),
            Ok(_) => {}
            Err(cause) => return Err(format!("it is not valid PEM: {cause}")),
        }
    }
    if certificates.is_empty() {
        return Err("it holds no certificate in PEM form".to_owned());
    }
    Ok(certificates)
}

/// Whether a connection failed over the server's certificate.
pub(super) fn is_untrusted(error: &io::Error) -> bool {
    let Some(cause) = error.get_ref() else {
        return false;
    };
    matches!(
        cause.downcast_ref(),
        Some(rustls::Error::InvalidCertificate(_))
    )
}
