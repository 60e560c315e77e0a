//! Personal numbers that carry a checksum.

use std::ops::Range;

use iban::Iban;

/// No number here is longer, with its separators.
const LONGEST: usize = 42;

/// Each one's name and place, in the order of the text.
pub fn find(text: &str) -> Vec<(&'static str, Range<usize>)> {
    let bytes = text.as_bytes();
    let mut found = Vec::new();
    let mut at = 0;
    while at < bytes.len() {
        let word = bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let number = (word > 2 && !is_joined(bytes[..at].iter().rev())).then(|| number(text, at));
        match number.flatten() {
            Some((name, end)) => {
                found.push((name, at..end));
                at = end;
            }
            None => at += word.max(1),
        }
    }
    found
}

/// Whether these bytes make a number part of an id, a decimal or a path.
fn is_joined<'a>(mut outward: impl Iterator<Item = &'a u8>) -> bool {
    match outward.next() {
        Some(b'.' | b'-' | b'_' | b'/') => outward.next().is_some_and(u8::is_ascii_alphanumeric),
        next => next.is_some_and(u8::is_ascii_alphanumeric),
    }
}

/// The number that starts here, with its end. Groups may follow it, so each end is tried.
fn number(text: &str, start: usize) -> Option<(&'static str, usize)> {
    let rest = &text.as_bytes()[start..];
    let is_iban = matches!(rest, [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', ..]);
    if !is_iban && !rest[..3].iter().all(u8::is_ascii_digit) {
        return None;
    }
    let fits = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'A'..=b'Z' | b' ' | b'-' | b'.');
    let longest = rest.iter().take(LONGEST).take_while(fits).count();
    let is_end =
        |end: &usize| rest[end - 1].is_ascii_alphanumeric() && !is_joined(rest[*end..].iter());
    (14..=longest).rev().filter(is_end).find_map(|end| {
        let name = match &rest[..end] {
            _ if is_iban => text[start..start + end].parse::<Iban>().ok().map(|_| "an IBAN")?,
            written if is_card(written) => "a card number",
            written if is_cpf(written) || is_resident_id(written) => "a national id",
            _ => return None,
        };
        Some((name, start + end))
    })
}

fn digits(written: &[u8]) -> impl DoubleEndedIterator<Item = u32> + Clone {
    written.iter().filter_map(|byte| char::from(*byte).to_digit(10))
}

fn has_layout(written: &[u8], layout: &str) -> bool {
    written.len() == layout.len()
        && written.iter().zip(layout.bytes()).all(|(byte, sign)| match sign {
            b'0' => byte.is_ascii_digit(),
            b' ' => matches!(byte, b' ' | b'-'),
            _ => *byte == sign,
        })
}

/// Visa, Mastercard, Discover, JCB, UnionPay and American Express, by their Luhn digit.
fn is_card(written: &[u8]) -> bool {
    let layouts: &[&str] = match written {
        [b'3', b'4' | b'7', ..] => &["000000000000000", "0000 000000 00000"],
        [b'4', ..]
        | [b'5', b'1'..=b'5', ..]
        | [b'2', b'2'..=b'7', ..]
        | [b'3', b'5', ..]
        | [b'6', b'0' | b'2' | b'4' | b'5', ..] => &["0000000000000000", "0000 0000 0000 0000"],
        _ => &[],
    };
    let weigh =
        |(at, digit): (usize, u32)| if at % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 };
    layouts.iter().any(|layout| has_layout(written, layout))
        && digits(written).rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

/// Brazil's CPF.
fn is_cpf(written: &[u8]) -> bool {
    let checks = |count: u32| {
        let sum: u32 = digits(written).zip((2..=count + 1).rev()).map(|(d, by)| d * by).sum();
        digits(written).nth(count as usize) == Some(sum * 10 % 11 % 10)
    };
    has_layout(written, "000.000.000-00") && checks(9) && checks(10)
}

/// China's resident id: a region, a date of birth, and a check by ISO 7064.
fn is_resident_id(written: &[u8]) -> bool {
    let [
        b'1'..=b'8',
        _,
        _,
        _,
        _,
        _,
        b'1' | b'2',
        b'9' | b'0',
        _,
        _,
        b'0' | b'1',
        _,
        b'0'..=b'3',
        _,
        _,
        _,
        _,
        check,
    ] = written
    else {
        return false;
    };
    let sum = digits(&written[..17]).fold(0, |sum, digit| (sum + digit) * 2 % 11);
    written[..17].iter().all(u8::is_ascii_digit) && b"10X98765432"[sum as usize] == *check
}

#[test]
fn a_number_counts_only_with_its_checksum_and_by_itself() {
    let numbers = |text: &'static str| -> Vec<&str> {
        find(text).into_iter().map(|(_, place)| &text[place]).collect()
    };
    assert_eq!(numbers("é 4111 1111 1111 1111 12/30."), ["4111 1111 1111 1111"]);
    assert_eq!(
        numbers("5555555555554444,3782-822463-10005"),
        ["5555555555554444", "3782-822463-10005"]
    );
    assert_eq!(numbers("To DE89 3704 0044 0532 0130 00 BIC X"), ["DE89 3704 0044 0532 0130 00"]);
    assert_eq!(numbers("\"GB82WEST12345698765432\""), ["GB82WEST12345698765432"]);
    assert_eq!(
        numbers("529.982.247-25 11010519491231002X"),
        ["529.982.247-25", "11010519491231002X"]
    );
    for text in [
        "4111 1111 1111 1112",
        "0.4111111111111111",
        "runs/4111111111111111",
        "4111111111111111ab",
        "1700000000000004",
        "DE89370400440532013001",
        "529.982.247-26",
        "110105194912310021",
    ] {
        assert_eq!(numbers(text), [""; 0], "{text}");
    }
}
