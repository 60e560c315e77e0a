//! A mail that a script spells out, headers and all.

/// Headers that name nobody who would get the mail, or its answers.
const OTHER_HEADERS: [&str; 6] =
    ["from", "date", "in-reply-to", "references", "mime-version", "content-type"];

#[derive(Default)]
pub(super) struct Mail<'a> {
    /// Each is a list of addresses.
    pub recipients: Vec<&'a str>,
    pub subject: &'a str,
    pub body: &'a str,
}

impl<'a> Mail<'a> {
    /// Nothing unless every header is a known one, on one line, with nothing for a shell to expand.
    pub fn read(text: &'a str) -> Option<Self> {
        let (headers, body) = text.split_once("\n\n").unwrap_or((text, ""));
        if headers.contains(['$', '`', '\\', '\r']) {
            return None;
        }
        let mut mail = Mail { body, ..Mail::default() };
        for header in headers.lines() {
            let (name, value) = header.split_once(':')?;
            match name.to_ascii_lowercase().as_str() {
                "to" | "cc" | "bcc" | "reply-to" => mail.recipients.push(value),
                "subject" if mail.subject.is_empty() => mail.subject = value,
                name if OTHER_HEADERS.contains(&name) => {}
                _ => return None,
            }
        }
        Some(mail)
    }

    /// The files that the body attaches in MML: `<#part filename=a.pdf>`.
    pub fn attachments(&self) -> impl Iterator<Item = &'a str> {
        let tags = self.body.split_once("<#").map_or("", |(_, tags)| tags);
        tags.split("filename").skip(1).filter_map(|rest| {
            let value = rest.trim_start().strip_prefix('=')?.trim_start();
            match value.strip_prefix('"') {
                Some(quoted) => quoted.split('"').next(),
                None => value.split([' ', '>']).next(),
            }
        })
    }
}
