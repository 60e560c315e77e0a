//! The files in which people keep keys and passwords.

/// Everything below one of these folders, unless it is [`PUBLIC`].
const FOLDERS: &str = ".ssh .aws .azure .gnupg .kube .password-store Keychains .config/gcloud \
    .config/gh .config/op .docker/config.json .cargo/credentials.toml";
const NAMES: &str = ".netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .vault-token .htpasswd \
    .dev.vars credentials.json .credentials.json secrets.json secrets.yml secrets.yaml \
    terraform.tfstate id_rsa id_dsa id_ecdsa id_ed25519";
const ENDINGS: &str = ".p12 .pfx .jks .keystore .kdbx .ppk .key key.pem";
/// The last part of the name of a file that only shows a format, or is meant to be handed out.
const PUBLIC: &str = "example sample template dist defaults schema pub md ts known_hosts";

/// Whether a file at this path usually holds credentials.
pub fn is_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let is_in = |folder: &str| format!("/{path}/").contains(&format!("/{folder}/"));
    let is_dotenv = name == ".env" || name.starts_with(".env.") || name.starts_with(".env*");
    let is_public = PUBLIC.split(' ').any(|ending| name.rsplit('.').next() == Some(ending));
    !is_public
        && (is_dotenv
            || NAMES.split(' ').any(|listed| listed == name)
            || ENDINGS.split(' ').any(|ending| name.ends_with(ending))
            || FOLDERS.split(' ').any(is_in))
}
