//! Whether two failures are the same one.

/// How much of each end of a result is compared.
const END_BYTES: usize = 32 << 10;

/// Equal for results that differ only in their times, durations, addresses and ids. Small whole
/// numbers count, since "2 failed" after "3 failed" is progress.
pub fn digest(text: &str) -> u64 {
    let (head, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
    let tail = &rest[rest.ceil_char_boundary(rest.len().saturating_sub(END_BYTES))..];
    let is_in_word = |it: char| it.is_alphanumeric() || ".:%".contains(it);
    let words = [head, tail].into_iter().flat_map(|end| end.split(|it| !is_in_word(it)));
    // FNV-1a: the standard hasher may change between releases, and this value is stored.
    let bytes =
        words.filter(|word| !word.is_empty() && !varies(word)).flat_map(|it| it.bytes().chain([0]));
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

fn varies(word: &str) -> bool {
    let word = word.trim_end_matches(['.', ':']);
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    let is_count = digits == word.len() && digits <= 3;
    let is_number = word.starts_with(|it: char| it.is_ascii_digit());
    let is_id = digits >= 4
        || (digits > 0 && word.len() >= 6 && word.bytes().all(|it| it.is_ascii_hexdigit()));
    (is_number || is_id) && !is_count && !word.ends_with('%')
}

#[cfg(test)]
mod tests {
    use super::digest;

    #[test]
    fn times_and_ids_do_not_make_a_new_failure() {
        for (one, other) in [
            ("1 failed in 0.31s", "1 failed in 1.2s"),
            ("FAIL (12ms) at 10:02:11", "FAIL (130ms) at 10:02:19"),
            ("panic at 0xc000123, pid 41872", "panic at 0xc000fe8, pid 41901"),
            ("Chunk ID: a3f9bc\nno such file", "Chunk ID: 77e01d\nno such file"),
        ] {
            assert_eq!(digest(one), digest(other), "{one}");
        }
    }

    #[test]
    fn progress_and_other_errors_do() {
        for (one, other) in [
            ("3 failed", "2 failed"),
            ("not ready: 10%", "not ready: 45%"),
            ("a.rs:10: bad type", "a.rs:12: bad type"),
            ("connection refused", "permission denied"),
        ] {
            assert_ne!(digest(one), digest(other), "{one}");
        }
    }
}
