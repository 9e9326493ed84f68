//! A real TLS exchange on loopback. The certificates in `tests/fixtures/tls` are for 127.0.0.1, and
//! valid until 2120.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::support::*;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(in_repository("cli/tests/fixtures/tls").join(name)).unwrap()
}

/// Starts a server that knows every user as ann, and returns its URL.
fn start_server() -> String {
    let certificate = CertificateDer::from_pem_slice(&fixture("server.pem")).unwrap();
    let key = PrivateKeyDer::from_pem_slice(&fixture("server-key.pem")).unwrap();
    #[expect(deprecated, reason = "ring lacks only post-quantum key exchange")]
    let config = ServerConfig::builder()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key);
    let config = Arc::new(config.unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            // A client that does not trust the certificate hangs up.
            let _ = serve(socket, config.clone());
        }
    });
    url
}

fn serve(socket: TcpStream, config: Arc<ServerConfig>) -> io::Result<()> {
    let mut stream = StreamOwned::new(ServerConnection::new(config).unwrap(), socket);
    for line in BufReader::new(&mut stream).lines() {
        if line?.is_empty() {
            break;
        }
    }
    let body = r#"{ "handle": "ann" }"#;
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 200 X\r\ncontent-length: {length}\r\n\r\n{body}"
    )?;
    stream.flush()
}

#[test]
fn a_private_authority_is_trusted_only_when_a_variable_names_it() {
    let sandbox = Sandbox::new();
    let url = start_server();
    let whoami = |variables: &[(&str, &str)]| {
        let mut command = sandbox.command(&["whoami", "--registry", &url]);
        command.env("WELLACTUALLY_TOKEN", "secret-token");
        sandbox.run(command.envs(variables.iter().copied()))
    };
    whoami(&[])
        .exits(1)
        .says("not trusted")
        .says("NODE_EXTRA_CA_CERTS");

    let pem = String::from_utf8(fixture("authority.pem")).unwrap();
    sandbox.write(
        "our ca.pem",
        format!("\u{feff}{}", pem.replace('\n', "\r\n")),
    );
    sandbox.write("empty.pem", "");
    for variable in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"] {
        assert_eq!(whoami(&[(variable, "our ca.pem")]).exits(0).out, "ann\n");
        for path in ["missing.pem", "empty.pem"] {
            whoami(&[(variable, path)])
                .exits(1)
                .says(variable)
                .says(path);
        }
    }
}
