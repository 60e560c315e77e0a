//! Normalises values, so that equal strings mean the same destination.

use sha2::{Digest, Sha256};
use url::{Position, Url};

/// A longer value is cut here and ends in a digest of the whole.
const MAX_VALUE_BYTES: usize = 1_024;

pub fn normalise(kind: &str, raw: &str) -> String {
    let raw = raw.trim();
    let value = match kind {
        "url" => url(raw),
        "host" => host_of(raw).filter(|_| !raw.contains(' ')).unwrap_or_else(|| raw.to_lowercase()),
        "email" => email(raw),
        "amount" => amount(raw).unwrap_or_else(|| raw.to_lowercase()),
        "date" => date(raw).map_or_else(|| raw.to_lowercase(), String::from),
        "iban" | "phone" => raw.replace([' ', '-', '(', ')'], "").to_lowercase(),
        "secret" | "path" => raw.into(),
        _ if kind.ends_with("_id") => raw.into(),
        _ => raw.to_lowercase(),
    };
    if value.len() <= MAX_VALUE_BYTES {
        return value;
    }
    format!("{}… ({})", &value[..value.floor_char_boundary(MAX_VALUE_BYTES)], digest(&value))
}

pub fn digest(text: &str) -> String {
    Sha256::digest(text)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The host that a URL reaches, in lower case and without a port. The scheme may be left out.
///
/// Where clients disagree on the host (`https://a.example\@b.example`), this is the whole
/// authority, which equals no real host.
pub fn host_of(url: &str) -> Option<String> {
    let url = url.trim();
    if is_ambiguous(url) {
        let authority = authority(url);
        return Some(authority[..authority.floor_char_boundary(MAX_VALUE_BYTES)].to_lowercase());
    }
    let host = parse(url)?.host_str()?.trim_end_matches('.').to_lowercase();
    (!host.is_empty()).then_some(host)
}

/// Whether the text starts as a URL that a client would request over the network.
pub fn is_remote(text: &str) -> bool {
    const SCHEMES: &str = "http https ws wss ftp ftps sftp ssh git smb s3 gs rtmp rtsp";
    text.split_once(':').is_some_and(|(scheme, rest)| {
        // Clients skip blanks and control characters here.
        let scheme = scheme.replace(|c: char| c.is_whitespace() || c.is_control(), "");
        let scheme = scheme.to_ascii_lowercase();
        let needs_no_slashes = scheme.starts_with("http") && !rest.starts_with(' ');
        SCHEMES.split(' ').any(|known| known == scheme)
            && (rest.starts_with("//") || needs_no_slashes)
    })
}

/// Whether the text is a `data:` URL, which holds its content and names no place.
pub fn is_inline_data(text: &str) -> bool {
    text.starts_with("data:") && text.contains(";base64,") && !text.contains("..")
}

/// Without `http://` or `https://`, a default port, or what prose puts after a link.
fn url(raw: &str) -> String {
    let bare = raw.trim_end_matches(['.', ',', '!', '?', ';', ':', '*']);
    let Some(mut url) = parse(bare).filter(|_| !is_ambiguous(bare)) else { return raw.into() };
    if !matches!(url.scheme(), "http" | "https") {
        return url.into();
    }
    if let Some(host) = url.host_str().and_then(|host| host.strip_suffix('.')).map(String::from) {
        // If the host is invalid without its dot, this fails and the dot stays.
        let _ = url.set_host(Some(&host));
    }
    url[Position::BeforeUsername..].trim_end_matches('/').into()
}

fn parse(url: &str) -> Option<Url> {
    if has_scheme(url) {
        Url::parse(url).ok()
    } else if url.starts_with(['/', '.']) && !url.starts_with("//") {
        None
    } else {
        Url::parse(&format!("https://{}", url.trim_start_matches('/'))).ok()
    }
}

/// `localhost:8080` has a port, and `user:password@host` a user, not a scheme.
fn has_scheme(url: &str) -> bool {
    const OPAQUE: &[&str] = &["http", "https", "file", "data", "javascript", "mailto", "about"];
    url.split_once(':').is_some_and(|(scheme, rest)| {
        scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
            && (rest.starts_with("//")
                || OPAQUE.iter().any(|known| known.eq_ignore_ascii_case(scheme)))
    })
}

fn authority(url: &str) -> &str {
    let rest = url.split_once("://").filter(|_| has_scheme(url)).map_or(url, |(_, rest)| rest);
    rest.split(['/', '?', '#']).next().unwrap_or_default()
}

fn is_ambiguous(url: &str) -> bool {
    let authority = authority(url);
    authority.contains(|c: char| matches!(c, '\\' | '{') || c.is_whitespace() || c.is_control())
        || authority.matches('@').count() > 1
}

/// The address in `Name <address>`, unless the name could be an address itself.
fn email(raw: &str) -> String {
    let named = raw.strip_suffix('>').and_then(|rest| rest.split_once('<'));
    let address = named.filter(|(name, _)| !name.contains('@')).map_or(raw, |(_, inner)| inner);
    // Unicode case folding would make `K` (Kelvin) equal to `k`.
    address.trim().trim_start_matches("mailto:").to_ascii_lowercase()
}

/// Decimal digits with no grouping and no needless zeros: `1,200.50` is `1200.5`.
fn amount(raw: &str) -> Option<String> {
    let number = raw.trim_start_matches(['$', '€', '£']);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let grouped = whole.split(',').skip(1).all(|group| group.len() == 3);
    let whole = whole.replace(',', "");
    let digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    if !grouped || !digits || whole.is_empty() {
        return None;
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|rest| !rest.is_empty()).unwrap_or("0");
    Some(match fraction.trim_end_matches('0') {
        "" => whole.into(),
        fraction => format!("{whole}.{fraction}"),
    })
}

/// The day of an ISO date or time.
fn date(raw: &str) -> Option<&str> {
    raw.get(..10).filter(|day| day.parse::<jiff::civil::Date>().is_ok())
}
