//! Every way a registry can fail, each with its fix.

use std::path::{Path, PathBuf};

use wa_common::files::WriteError;
use wa_common::{Code, Diagnostic};

use crate::{BadPath, PullRecord, codes};

/// No variant holds a token, so every error is safe to print.
#[derive(Debug, thiserror::Error)]
pub enum RegistryError {
    #[error("{0} is not a registry's address: {1}")]
    BadAddress(String, &'static str),
    #[error("{0} does not name a principle")]
    BadName(String),
    #[error("you are not signed in to {0}")]
    NoToken(String),
    #[error("the token has characters that cannot be in one")]
    BadToken,
    #[error("{0} is plain HTTP, and a token may only travel over HTTPS or to this machine")]
    Insecure(String),
    #[error("the registry returned 401: you are signed out, or the token was revoked")]
    SignedOut,
    #[error("the registry has no {0}")]
    NotFound(String),
    #[error("the registry returned 429, too many requests: {message}")]
    TooManyRequests {
        message: String,
        retry_after: Option<u64>,
    },
    #[error("the registry returned {status}: {message}")]
    Answered { status: u16, message: String },
    #[error("the registry returned {0}, a redirect, which wa does not follow")]
    Redirected(u16),
    #[error("the registry could not be reached: {0}")]
    Unreachable(String),
    #[error("the registry's certificate is not trusted, so nothing was sent: {0}")]
    Untrusted(String),
    #[error("{variable} cannot be used: {why}")]
    BadVariable { variable: &'static str, why: String },
    #[error("{0}")]
    NoAnswer(String),
    #[error("{0}; the upload may have arrived")]
    MayHaveArrived(Box<RegistryError>),
    #[error("the code has expired")]
    Expired,
    #[error("package.json sets the visibility, so it cannot be changed from outside")]
    VisibilityIsSet,
    #[error("the revision has {0}; nothing was written")]
    BadPath(BadPath),
    #[error(
        "{name} was at revision {known} when this folder was pulled or last published, \
         and publishing it would undo revision {latest}"
    )]
    StalePull {
        name: String,
        known: u64,
        latest: u64,
    },
    #[error("{} does not parse, so it was left as it is: {why}", path.display())]
    Unparsable { path: PathBuf, why: String },
    #[error(
        "{} has format {format}, which is newer than this wa",
        path.display()
    )]
    NewerFormat { path: PathBuf, format: u64 },
    #[error("{}: {cause}", path.display())]
    Io {
        path: PathBuf,
        cause: std::io::Error,
    },
}

impl From<WriteError> for RegistryError {
    fn from(WriteError { path, cause }: WriteError) -> Self {
        Self::Io { path, cause }
    }
}

impl RegistryError {
    /// For `map_err`: turns the failure of a read or a write into an error that names `path`.
    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self + Copy {
        move |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }

    /// The error as an author sees it: its code, its message and its help.
    pub fn diagnostic(&self) -> Diagnostic {
        Diagnostic::new(self.code(), self.to_string()).help(self.help())
    }

    /// Whether the caller gave a wrong argument, as opposed to the work having failed.
    pub fn is_usage_error(&self) -> bool {
        matches!(self, Self::BadAddress(..) | Self::BadName(_))
    }

    pub fn code(&self) -> &'static Code {
        match self {
            Self::BadAddress(..) => codes::REGISTRY_ADDRESS,
            Self::BadName(_) => codes::PRINCIPLE_NAME,
            Self::NoToken(_) | Self::BadToken | Self::SignedOut | Self::Expired => {
                codes::NOT_SIGNED_IN
            }
            Self::Insecure(_) => codes::REGISTRY_INSECURE,
            Self::NotFound(_) => codes::NOT_IN_REGISTRY,
            Self::Unreachable(_) | Self::Untrusted(_) | Self::BadVariable { .. } => {
                codes::REGISTRY_UNREACHABLE
            }
            Self::TooManyRequests { .. } => codes::REGISTRY_BUSY,
            Self::Answered { status, .. } => match status {
                502 | 503 => codes::REGISTRY_BUSY,
                500.. => codes::REGISTRY_FAILED,
                _ => codes::REGISTRY_REFUSED,
            },
            Self::Redirected(_) => codes::REGISTRY_REFUSED,
            Self::NoAnswer(_) => codes::REGISTRY_FAILED,
            Self::MayHaveArrived(_) => codes::UPLOAD_UNCONFIRMED,
            Self::VisibilityIsSet => codes::VISIBILITY_IS_SET,
            Self::BadPath(_) => codes::UNSAFE_PATH,
            Self::StalePull { .. } => codes::STALE_PULL,
            Self::Unparsable { .. } | Self::NewerFormat { .. } | Self::Io { .. } => {
                codes::REGISTRY_FILE
            }
        }
    }

    /// What the author can do about the error.
    pub fn help(&self) -> String {
        let help = match self {
            Self::BadAddress(..) => {
                "give https://HOST, or start a new folder's path with ./, as in ./registry"
            }
            Self::BadName(_) => {
                "write slug for one of your own, handle/slug, or handle/slug@N for one revision"
            }
            Self::NoToken(_) => {
                "run `wa login`, or use a folder, which needs no account: --registry FOLDER"
            }
            Self::BadToken => "check WELLACTUALLY_TOKEN, or run `wa login`",
            Self::Insecure(_) => "use the registry's https:// address",
            Self::SignedOut | Self::Expired => {
                "run `wa login`; WELLACTUALLY_TOKEN, if it is set, beats the stored token"
            }
            Self::NotFound(_) => {
                "check the name and --registry; a server shows a private principle only to its \
                 author"
            }
            Self::TooManyRequests { retry_after, .. } => match retry_after {
                Some(seconds) => return format!("wait {seconds} s, and run it again"),
                None => "wait a while, and run it again",
            },
            Self::Answered { status, .. } => match status {
                502 | 503 => "wa tried 4 times, and nothing was processed: run it again later",
                500.. => "run it again later",
                _ => "check the address, and any proxy on the way",
            },
            Self::NoAnswer(_) => "run it again later",
            Self::Redirected(_) => {
                "if the registry has moved, give its new address with --registry"
            }
            Self::Unreachable(_) => "check the address, the network and HTTPS_PROXY",
            Self::Untrusted(_) => {
                "if your company has its own certificate authority, set NODE_EXTRA_CA_CERTS to \
                 the PEM file of its certificate"
            }
            Self::BadVariable { variable, .. } => {
                return format!("correct {variable}, or unset it");
            }
            Self::MayHaveArrived(_) => {
                "it was not sent again: see `wa log ID`, or publish again, which skips what is \
                 unchanged"
            }
            Self::VisibilityIsSet => "change visibility in package.json, or remove it there",
            Self::StalePull { name, latest, .. } => {
                return format!(
                    "run `wa pull {name}@{latest} DIR` for another folder, and copy its changes \
                     here; then delete {} here, and publish again",
                    PullRecord::FILE
                );
            }
            Self::BadPath(_) => {
                "pull into an empty folder; if that fails too, the revision itself is unsafe"
            }
            Self::Unparsable { .. } => "correct the file, or move it away",
            Self::NewerFormat { .. } => "install a newer wa",
            Self::Io { .. } => "check the path, its permissions and the free space",
        };
        help.to_owned()
    }
}
