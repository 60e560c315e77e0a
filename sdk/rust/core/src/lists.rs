//! Reads a JSON object of lists, whose items are strings or flat objects of strings.
//!
//! Several guards read one on every prompt, each in a fresh instance. With serde's derived code
//! each would be 35 KB larger, and slower. The host writes the JSON, so it is not validated.

/// An object's members, still escaped. A string is one member with an empty key.
pub struct Item<'a>(&'a [(&'a str, Raw<'a>)]);

impl Item<'_> {
    pub fn text(&self) -> Option<String> {
        self.get("")
    }

    pub fn get(&self, key: &str) -> Option<String> {
        self.0.iter().find(|member| member.0 == key).map(|member| member.1.unescaped())
    }
}

/// A string with its quotation marks.
#[derive(Clone, Copy)]
struct Raw<'a> {
    json: &'a str,
    has_escape: bool,
}

impl<'a> Raw<'a> {
    /// The string that `json` starts with.
    fn read(json: &'a str) -> Self {
        let bytes = json.as_bytes();
        let mut has_escape = false;
        let mut at = 1;
        loop {
            at += bytes[at..].first_chunk().map_or(0, |chunk| plain_bytes(*chunk));
            match bytes[at] {
                b'"' => return Raw { json: &json[..=at], has_escape },
                b'\\' => {
                    has_escape = true;
                    at += 2;
                }
                _ => at += 1,
            }
        }
    }

    fn inner(self) -> &'a str {
        &self.json[1..self.json.len() - 1]
    }

    fn unescaped(self) -> String {
        if !self.has_escape {
            return self.inner().to_owned();
        }
        serde_json::from_str(self.json).expect("the host writes valid JSON")
    }
}

/// How many of the first seven bytes stand before any `"` or `\`. It looks at all at once.
fn plain_bytes(chunk: [u8; 8]) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let equal = |byte: u8| {
        let difference = u64::from_le_bytes(chunk) ^ (ONES * u64::from(byte));
        difference.wrapping_sub(ONES) & !difference & (ONES * 0x80)
    };
    ((equal(b'"') | equal(b'\\')).trailing_zeros() as usize / 8).min(7)
}

/// Calls `add` with each item and the name of its list. Other values are skipped, and so is
/// whatever follows the object.
pub fn read(json: &str, mut add: impl FnMut(&str, Item)) {
    let mut depth = 0;
    let mut list = "";
    let mut key = "";
    let mut members = Vec::new();
    let mut at = 0;
    while let Some(byte) = json.as_bytes().get(at) {
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return,
            b'}' | b']' => {
                if depth == 3 {
                    add(list, Item(&members));
                    members.clear();
                }
                depth -= 1;
            }
            b'"' => {
                let string = Raw::read(&json[at..]);
                at += string.json.len() - 1;
                match depth {
                    1 => list = string.inner(),
                    2 => add(list, Item(&[("", string)])),
                    3 if json[at + 1..].trim_ascii_start().starts_with(':') => key = string.inner(),
                    3 => members.push((key, string)),
                    _ => {}
                }
            }
            _ => {}
        }
        at += 1;
    }
}

#[test]
fn strings_and_flat_objects_are_read_and_the_rest_is_skipped() {
    let json = r#"{"a": ["]\"\\", "\u27e6é", 1], "n": 2, "b": [{"k" : "}", "none": null, "deep": ["x"]}]}
        {"after": ["y"]}"#;
    let mut items = Vec::new();
    read(json, |list, item| {
        items.push(format!("{list} {}", item.text().or(item.get("k")).unwrap()))
    });
    assert_eq!(items, [r#"a ]"\"#, "a ⟦é", "b }"]);
}
