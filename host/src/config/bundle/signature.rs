//! A minisign signature of `bundle.toml`, which pins every other file of its bundle.

use anyhow::{Context, Result, anyhow, bail, ensure};
use minisign_verify::{Error, PublicKey, Signature};

use super::BundleFile;
use crate::text;

pub const FILE: &str = "bundle.toml.minisig";

fn parse_key(key: &str) -> Result<PublicKey> {
    PublicKey::from_base64(key).map_err(|_| {
        anyhow!("the key is no minisign public key: one line of 56 characters that starts with RW")
    })
}

pub fn check_key(key: &str) -> Result<()> {
    parse_key(key).map(drop)
}

/// Checks that `key` made `signature` for `source`, the bytes of `bundle.toml`.
pub fn verify(key: &str, source: &[u8], signature: &[u8]) -> Result<()> {
    let key = parse_key(key)?;
    let signature = Signature::decode(&text::decode(signature).context(FILE)?)
        .map_err(|_| anyhow!("{FILE} is no minisign signature"))?;
    // On Windows the author signs a file with CRLF, which git then stores with LF.
    let with_crlf = String::from_utf8_lossy(source).replace('\n', "\r\n");
    let verify = |bytes: &[u8]| key.verify(bytes, &signature, true);
    match verify(source).or_else(|_| verify(with_crlf.as_bytes())) {
        Ok(()) => Ok(()),
        Err(Error::UnexpectedKeyId) => bail!("its signature was made with another key"),
        Err(_) => bail!("its signature is wrong: bundle.toml has changed since it was signed"),
    }
}

/// Refuses a bundle of which a signature would not cover all, or whose age cannot be told.
pub fn check_is_covered(bundle: &BundleFile) -> Result<()> {
    ensure!(bundle.version.is_some(), "a signed bundle needs a `version`");
    if let Some((path, _)) = bundle.files().find(|(_, pin)| pin.is_none()) {
        bail!(
            "a signed bundle must pin every file, and {} has no `sha256` or `cases_sha256`; \
             `hookgate plugin bundle FOLDER` writes them",
            path.display()
        );
    }
    Ok(())
}
