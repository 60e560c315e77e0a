//! Patterns for names, hosts and recipients. All ignore ASCII case.

/// `*` stands for any run of characters.
pub fn name(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else {
        return pattern.eq_ignore_ascii_case(name);
    };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let Some(end) = name.len().checked_sub(tail.len()).filter(|&end| end >= head.len()) else {
        return false;
    };
    let bytes = name.as_bytes();
    let mut inner = &bytes[head.len()..end];
    bytes[..head.len()].eq_ignore_ascii_case(head.as_bytes())
        && bytes[end..].eq_ignore_ascii_case(tail.as_bytes())
        && middle.split('*').filter(|part| !part.is_empty()).all(|part| {
            let at =
                inner.windows(part.len()).position(|w| w.eq_ignore_ascii_case(part.as_bytes()));
            at.inspect(|at| inner = &inner[at + part.len()..]).is_some()
        })
}

/// `example.com` is that host alone, and `*.example.com` the hosts below it.
pub fn host(pattern: &str, host: &str) -> bool {
    is_host(host) && name(pattern, host)
}

/// `*@example.com` must not cover two addresses in one string, or one that routes to another.
pub fn recipient(pattern: &str, value: &str) -> bool {
    let plain = |c: char| c.is_alphanumeric() || "@.-_+:#".contains(c);
    let single = value.chars().all(plain) && value.matches('@').count() <= 1;
    pattern.eq_ignore_ascii_case(value) || (single && name(pattern, value))
}

pub fn is_host_pattern(pattern: &str) -> bool {
    is_host(pattern.strip_prefix("*.").unwrap_or(pattern))
}

fn is_host(host: &str) -> bool {
    let plain = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
    host == "[::1]" || (!host.is_empty() && host.bytes().all(plain))
}

pub fn parts(path: &str) -> Vec<&str> {
    path.split(['/', '\\']).filter(|part| !part.is_empty()).collect()
}

/// The host of a normalised URL. If the URL has a user name or another scheme, the result equals no
/// real host.
pub fn host_of(url: &str) -> &str {
    let authority = url.split(['/', '?', '#']).next().unwrap_or_default();
    match authority.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => host,
        _ => authority,
    }
}
