//! Keys and passwords: the files in which people keep them, and where an event holds some.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::context;

/// Each of these, and everything below it.
const PLACES: &str = ".ssh .aws .azure .gnupg .password-store .secrets Keychains .kube/config \
    .config/gcloud .config/gh/hosts.yml .config/glab-cli/config.yml .config/hub .config/op \
    .config/rclone/rclone.conf .config/sops/age .config/doctl .config/containers/auth.json \
    .config/git/credentials .local/share/keyrings .docker/config.json .cargo/credentials \
    .cargo/credentials.toml .gem/credentials .m2/settings.xml .terraform.d/credentials.tfrc.json \
    .oci run/secrets etc/shadow etc/gshadow etc/ssl/private";
/// Folders that are often copied whole, with a file of [`PLACES`] in them.
const HOLDERS: &str = ".kube .config/gh .config/rclone";
/// What lies beside the keys in those places.
const BESIDE_KEYS: &str = ".ssh/config .ssh/known_hosts .ssh/known_hosts.old .ssh/authorized_keys \
    .ssh/allowed_signers .aws/config .gnupg/gpg.conf .gnupg/gpg-agent.conf";
const NAMES: &str = ".netrc _netrc .pypirc .pgpass .my.cnf .git-credentials .vault-token .htpasswd \
    .s3cfg .boto .dev.vars .envrc.local credentials.json .credentials.json secrets.json \
    secrets.yml secrets.yaml secrets.toml kubeconfig id_rsa id_dsa id_ecdsa id_ed25519";
/// Names that hold a token in a home folder, but only settings in a project.
const AT_HOME: &str = ".npmrc .yarnrc.yml .gradle/gradle.properties";
const ENDINGS: &str = ".p12 .pfx .p8 .jks .keystore .kdbx .ppk .key .pem .tfstate .tfstate.backup";
/// Words in the name of a file that only shows a format, or is meant to be handed out.
const PUBLIC: &str = "example examples sample template tmpl tpl dist default defaults schema \
    pub public cert certs certificate crt csr ca cacert chain fullchain debug enc encrypted";
const SOURCE_ENDINGS: &str = "md txt js mjs cjs ts py go rs rb";
/// Folders whose keys are made up for tests, or belong to somebody else's package.
const NOT_OWN: &str = "testdata fixtures __fixtures__ node_modules site-packages";

/// A value that the host would mask in its log.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Secret {
    /// `private-key` for one line of such a key, `key` for a provider's own form, or `password` for
    /// a value that only its name or its place shows.
    pub kind: String,
    /// The secret, perhaps without its provider's prefix.
    pub value: String,
    /// The byte of its text at which it starts.
    pub start: usize,
    /// Whether it is random, and no placeholder or example.
    pub looks_real: bool,
    /// The file to which the call adds it.
    pub path: Option<String>,
}

/// The secrets in the hook's text, in order. Before a call, those in the text that it adds to
/// files, and then those in its arguments.
///
/// # Panics
/// On a host of release 1.0, which does not look for them.
pub fn secrets() -> Vec<Secret> {
    context::json("secrets").expect("this guard needs a newer hookgate")
}

/// For each file that the call writes in a git checkout, whether git ignores it.
pub fn git_ignores() -> BTreeMap<String, bool> {
    context::json("git_ignores").unwrap_or_default()
}

/// The files that `git add -A` would start to track, to a depth of four. None if that is not known.
pub fn new_files() -> Option<Vec<String>> {
    context::json("new_files")
}

/// Whether a file or folder at this path usually holds credentials. A pattern such as `.env*`
/// counts if it singles such files out.
pub fn is_file(path: &str) -> bool {
    let path = format!("/{}", path.trim_end_matches('/'));
    let (folder, name) = path.rsplit_once('/').unwrap_or_default();
    let name = name.to_ascii_lowercase();
    let has = |list: &str, word: &str| list.split(' ').any(|listed| listed == word);
    let before = |end: &str| path.strip_suffix(end)?.strip_suffix('/');
    let ends_with = |list: &str| list.split(' ').any(|end| before(end).is_some());

    if name.ends_with(".pub") || ends_with(BESIDE_KEYS) {
        return false;
    }
    let is_below = |place: &str| {
        let found = path.split_once(place);
        found.is_some_and(|(above, below)| above.ends_with('/') && below.starts_with('/'))
    };
    if ends_with(PLACES) || ends_with(HOLDERS) || PLACES.split(' ').any(is_below) {
        return true;
    }
    let is_dotenv = (name.starts_with(".env.") || name.ends_with(".env"))
        && !has(SOURCE_ENDINGS, name.rsplit('.').next().unwrap_or_default())
        && !matches!(&name[..], "process.env" | "go.env" | "import.meta.env");
    let is_named = is_dotenv
        || has(NAMES, &name)
        || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
        || (name.ends_with(".json") && is_account_key(&name))
        || AT_HOME.split(' ').filter_map(before).any(is_home)
        || (name == "environ" && folder.contains("/proc/"))
        || singles_out(&name);
    is_named
        && !name.split(['.', '-', '_']).any(|word| has(PUBLIC, word))
        && !folder.split('/').any(|part| has(NOT_OWN, part))
}

fn is_account_key(name: &str) -> bool {
    let name = name.replace(['-', '_'], "");
    ["serviceaccount", "clientsecret"].iter().any(|start| name.starts_with(start))
        || name.contains("firebaseadminsdk")
}

fn is_home(folder: &str) -> bool {
    let parts: Vec<_> = folder.split('/').filter(|part| !part.is_empty()).collect();
    matches!(parts[..], ["home" | "Users", _] | ["root" | "~" | "$HOME"])
}

/// `.env*`, `.e*` and `id_*`, but not `*` or `s*`.
fn singles_out(pattern: &str) -> bool {
    let Some(start) = pattern.strip_suffix(['*', '?']) else { return false };
    let start = start.trim_start_matches('*');
    let is_telling = start.starts_with("id_") || (start.starts_with('.') && start.len() > 1);
    is_telling && NAMES.split(' ').chain([".env"]).any(|name| name.starts_with(start))
}

#[test]
fn credentials_are_told_from_their_neighbours() {
    let secret = ".env /app/.env.local /app/prod.env /app/.env* /app/.e* /app/*.env /app/.ENV \
        /home/a/.ssh /home/a/.ssh/work /home/a/.ssh/* ~/.aws/credentials /home/a/.kube/config \
        /Users/a/.npmrc /app/tls/server.key /app/privkey.pem /app/service-account.json \
        /app/terraform.tfstate /proc/1/environ /etc/shadow /home/a/.config/gh/";
    let harmless = "/app/.env.example /app/.env.local.sample /app/example.env /app/.env.d.ts \
        /app/env.ts /app/.envrc /app/.env/lib/a.py /home/a/.ssh/work.pub /home/a/.ssh/known_hosts \
        /home/a/.aws/config /app/.npmrc /app/cert.pem /app/public.key /app/testdata/a.key \
        /app/src/secrets.ts /app/* /app/.* /app/s* /app/process.env /app/a.aws/b";
    assert_eq!(secret.split(' ').find(|path| !is_file(path)), None);
    assert_eq!(harmless.split(' ').find(|path| is_file(path)), None);
}
