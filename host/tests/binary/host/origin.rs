//! A team's git repository of guards, and the key that signs them.

use std::fs;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::signature::{Ed25519KeyPair, KeyPair};

use crate::support::{Home, finish};

/// A minisign key, made from one byte. It signs in minisign's older form, which needs no BLAKE2.
pub struct Key(pub u8);

impl Key {
    fn pair(&self) -> Ed25519KeyPair {
        Ed25519KeyPair::from_seed_unchecked(&[self.0; 32]).unwrap()
    }

    fn encode(&self, bytes: &[u8]) -> String {
        BASE64_STANDARD.encode([b"Ed", &[self.0; 8][..], bytes].concat())
    }

    pub fn public(&self) -> String {
        self.encode(self.pair().public_key().as_ref())
    }

    pub fn sign(&self, bytes: &[u8]) -> String {
        let signature = self.pair().sign(bytes);
        let of_comment = self.pair().sign(&[signature.as_ref(), b"team"].concat());
        let (signature, of_comment) =
            (self.encode(signature.as_ref()), BASE64_STANDARD.encode(of_comment));
        format!("untrusted comment: test\n{signature}\ntrusted comment: team\n{of_comment}\n")
    }
}

pub const KEY: Key = Key(1);

/// A bundle of one rule, which denies `program`.
pub fn denying(program: &str, version: &str) -> String {
    format!(
        "format = 2\nname = 'team'\nversion = '{version}'\n\n\
         [[plugins]]\nname = 'team-rules'\nbuilt_in = 'rules'\n\n\
         [[plugins.settings.rules]]\nname = 'banned'\nhook = 'before_tool_call'\n\
         if.command = '^{program}'\nverdict = 'deny'\nmessage = 'Not here.'\n"
    )
}

/// The author's machine, with the repository in `team`.
pub struct Origin(pub Home);

impl Origin {
    pub fn new() -> Origin {
        let origin = Origin(Home::bare());
        origin.0.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        fs::create_dir(origin.folder()).unwrap();
        origin.git(&["init", "-b", "main"]);
        origin
    }

    /// With version 1.0.0, which denies `npm`.
    pub fn released() -> Origin {
        let origin = Origin::new();
        origin.release(&denying("npm", "1.0.0"));
        origin
    }

    pub fn folder(&self) -> PathBuf {
        self.0.path("team")
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.folder().display())
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.0.program("git");
        git.current_dir(self.folder()).args(arguments);
        let output = finish(git, b"");
        assert_eq!(output.code, 0, "git {arguments:?}: {}", output.stderr);
        output.stdout.trim().into()
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        self.0.write(&format!("team/{file}"), content);
    }

    pub fn sign(&self, key: &Key) {
        self.write("bundle.toml.minisig", key.sign(self.0.read("team/bundle.toml").as_bytes()));
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "-m", "Change the guards"]);
    }

    /// Signs and commits this `bundle.toml`.
    pub fn release(&self, bundle: &str) {
        self.write("bundle.toml", bundle);
        self.sign(&KEY);
        self.commit();
    }

    /// A machine with no other guards that has added the bundle, with its key.
    pub fn subscriber(&self) -> Home {
        let home = Home::on_sqlite("bundles = []\n");
        home.ok(&["bundle", "add", &self.url(), "--key", &KEY.public()]);
        home
    }
}
