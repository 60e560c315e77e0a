//! TLS to the server, set by the same URL options as in PostgreSQL's own clients.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::der::oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_CE_SUBJECT_ALT_NAME};

/// The files that the URL names. They are read for each connection, so that they can be renewed.
#[derive(Default)]
pub struct TlsFiles {
    pub sslrootcert: Option<String>,
    pub sslcert: Option<String>,
    pub sslkey: Option<String>,
}

fn certificates(option: &str, file: &str) -> Result<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .with_context(|| format!("cannot read {option} {file}"))?;
    if found.is_empty() {
        bail!("{option} {file} holds no certificate in PEM form");
    }
    Ok(found)
}

impl TlsFiles {
    pub fn connector(&self, mode: SslMode) -> Result<MakeRustlsConnect> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
        let provider = Arc::new(crypto::ring::default_provider());
        let trusted = match (mode, self.sslrootcert.as_deref()) {
            // Where no TLS is acceptable, an impostor would simply offer none.
            (SslMode::Disable, _) | (SslMode::Prefer, None) => None,
            (_, None | Some("system")) => Some(rustls_native_certs::load_native_certs().certs),
            (_, Some(file)) => Some(certificates("sslrootcert", file)?),
        };
        let verifier = Verifier { trusted, algorithms: provider.signature_verification_algorithms };
        let builder = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let Some(file) = self.sslcert.as_ref().filter(|_| mode != SslMode::Disable) else {
            return Ok(MakeRustlsConnect::new(builder.with_no_client_auth()));
        };
        let chain = certificates("sslcert", file)?;
        let key_file = self.sslkey.as_ref().unwrap_or(file);
        let key = PrivateKeyDer::from_pem_file(key_file).with_context(|| {
            format!("cannot read an unencrypted key for sslcert from {key_file}; set sslkey")
        })?;
        let config = builder.with_client_auth_cert(chain, key);
        Ok(MakeRustlsConnect::new(config.context("sslcert and sslkey cannot be used together")?))
    }
}

/// rustls's own checks, except for two things that PostgreSQL's manual has its users make: a
/// certificate that is its own authority, and one whose only name is its common name.
#[derive(Debug)]
struct Verifier {
    /// Missing if any certificate will do.
    trusted: Option<Vec<CertificateDer<'static>>>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let parsed = ParsedCertificate::try_from(shown)?;
        let decode = || Certificate::from_der(shown).map_err(|_| CertificateError::BadEncoding);
        if trusted.iter().any(|known| known == shown) {
            let validity = decode()?.tbs_certificate.validity;
            if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
                return Err(CertificateError::NotValidYet.into());
            }
            if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
                return Err(CertificateError::Expired.into());
            }
        } else {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(trusted.iter().cloned());
            let all = self.algorithms.all;
            verify_server_cert_signed_by_trust_anchor(&parsed, &roots, intermediates, now, all)?;
        }
        match verify_server_name(&parsed, name) {
            Err(error) if !decode().is_ok_and(|shown| has_only_common_name(&shown, name)) => {
                Err(error)
            }
            _ => Ok(ServerCertVerified::assertion()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, shown, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, shown, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn has_only_common_name(certificate: &Certificate, name: &ServerName) -> bool {
    let fields = &certificate.tbs_certificate;
    let mut extensions = fields.extensions.iter().flatten();
    let mut subject = fields.subject.0.iter().flat_map(|part| part.0.iter());
    let common_name = subject.find(|part| part.oid == COMMON_NAME).map(|part| part.value.value());
    extensions.all(|extension| extension.extn_id != ID_CE_SUBJECT_ALT_NAME)
        && common_name.is_some_and(|found| found.eq_ignore_ascii_case(name.to_str().as_bytes()))
}
