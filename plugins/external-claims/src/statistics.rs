//! Figures about the world that somebody must have measured: a share of people, the size of a
//! market, a vendor's prices, or what "studies show".

use std::ops::Range;

use hookgate_sdk::claims::{self, stance};
use hookgate_sdk::evidence::{Known, Sources};
use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{Effect, context, ends, exceptions, is, starts, word_classes};

use crate::backing::{self, Backing};
use crate::reader::Reader;
use crate::words::{FUNCTION, OWN, RIVAL};

word_classes!(Words in "words/statistics.txt");

/// The first statistic in the sentence that the writer states and nothing backs.
pub fn find(reader: &Reader, backing: &Backing, is_under_goals: bool) -> Option<Range<usize>> {
    let sentence = reader.sentence;
    (0..sentence.tokens.len()).find_map(|at| {
        let token = sentence.at(at);
        let is_statistic = if token.is_number() {
            is_share(sentence, at)
                || is_market_figure(sentence, at)
                || is_vendor_figure(reader, at)
                || is_of_a_group(sentence, at)
        } else {
            (token.is_in(STUDIES) && is_appeal(sentence, at))
                || (token.is_in(SPELLED) && is_share(sentence, at))
        };
        let words = is_statistic.then(|| sentence.around(at..at + 1))?;
        let exception = stance::exception(sentence, at)
            .or_else(|| no_statistic(sentence, at, is_under_goals))
            .or_else(|| backed(backing, sentence, at))
            .or_else(|| backing::missed(backing));
        sentence.unless(exception, words.clone())?;
        Some(words)
    })
}

/// Whether the heading announces figures that are wished for.
pub fn heads_goals(heading: &Clauses) -> bool {
    heading.tokens.iter().any(|token| token.is_in(GOAL))
}

/// If the number is a percentage, the position after it.
fn percentage(sentence: &Clauses, at: usize) -> Option<usize> {
    let is_signed = sentence.at(at).text.ends_with('%');
    is_signed.then_some(at + 1).or_else(|| starts!(sentence, at + 1, "percent"))
}

fn is_money(sentence: &Clauses, at: usize) -> bool {
    sentence.lead(at).ends_with(['$', '€', '£', '¥'])
        || starts!(sentence, at + 1, "?million|billion|trillion dollars|euros|usd|eur").is_some()
}

/// "78% of buyers", "3 in 4 teams".
fn is_share(sentence: &Clauses, at: usize) -> bool {
    let ratio = || {
        let whole = starts!(sentence, at + 1, "in").or(starts!(sentence, at + 1, "out of"))?;
        is!(sentence.at(whole), "3|4|5|10|three|four|five|ten").then_some(whole + 1)
    };
    let share = percentage(sentence, at).and_then(|end| starts!(sentence, end, "of ?all"));
    share.or_else(ratio).is_some_and(|start| {
        let mut group = (start..start + 4).map(|at| sentence.at(at));
        let is_group = |word: &Token| word.is_in(POPULATION | POLLED) || is_title_in_plural(word);
        let ends_group =
            |word: &Token| word.is_break() || (word.is_in(FUNCTION) && word.text != "IT");
        group.find(|word| is_group(word) || ends_group(word)).is_some_and(is_group)
    })
}

/// "The average breach costs $4M", "Teams that pair ship 30% faster".
fn is_of_a_group(sentence: &Clauses, at: usize) -> bool {
    let is_factor = sentence.at(at).text.ends_with('x') || percentage(sentence, at).is_some();
    let is_selected =
        sentence.at(0).is_in(POPULATION) && is!(sentence.at(1), "that|who|using|with");
    let is_compared = || (at + 1..at + 4).any(|at| sentence.at(at).is_in(COMPARED));
    let is_general = starts!(sentence, 0, "the average * costs|spends|loses|earns|pays").is_some();
    (is_selected && is_factor && is_compared()) || (is_general && is_money(sentence, at))
}

/// "CISOs", "Americans".
fn is_title_in_plural(word: &Token) -> bool {
    word.is_capitalised() && (word.text.ends_with("Os") || word.text.ends_with("ans"))
}

/// "The market will reach $14B", "a 23% CAGR".
fn is_market_figure(sentence: &Clauses, at: usize) -> bool {
    let is_large = || {
        sentence.at(at).text.ends_with(['B', 'M', 'T'])
            || sentence.at(at).text.ends_with("bn")
            || is!(sentence.at(at + 1), "million|billion|trillion")
    };
    let has = |class| sentence.tokens.iter().any(|token| token.is_in(class));
    let is_forecast = || {
        starts!(sentence, at + 1, "?million|billion|trillion by")
            .is_some_and(|year| sentence.at(year).text.starts_with("20"))
    };
    if is_money(sentence, at) && is_large() {
        has(INDUSTRY) || is_forecast()
    } else {
        percentage(sentence, at).is_some() && has(INDUSTRY) && has(TREND)
    }
}

/// "Acme starts at $250k", "They lost 12% of their customers".
fn is_vendor_figure(reader: &Reader, at: usize) -> bool {
    let sentence = reader.sentence;
    let has = |class| sentence.tokens.iter().any(|token| token.is_in(class));
    let is_figure = if is_money(sentence, at) {
        has(PRICE | BUSINESS)
    } else {
        let counted = starts!(sentence, at + 1, "million|billion");
        (percentage(sentence, at).is_some() && has(BUSINESS))
            || counted.is_some_and(|end| (end..end + 3).any(|at| sentence.at(at).is_in(POPULATION)))
    };
    is_figure
        && (reader
            .theme(at)
            .is_some_and(|name| !name.is_platform && !sentence.at(name.tokens.end).is_break())
            || (reader.topic.is_some() && sentence.at(0).is_in(PRICE))
            || starts!(sentence, 0, "they lost|raised|charge").is_some()
            || sentence.tokens[..at].iter().any(|token| token.is_in(RIVAL)))
}

/// "Studies show", with no word on whose.
fn is_appeal(sentence: &Clauses, at: usize) -> bool {
    const SHOW: &str = "?consistently|repeatedly|clearly|has|have show|shows|shown|prove|proves|\
        proven|find|finds|found|suggest|suggests|indicate|indicates|confirm|confirms|agree";
    starts!(sentence, at + 1, SHOW).is_some()
        && ends!(sentence, at, ". ?and|but|as ?a|many|most|several|multiple ?recent|industry")
            .is_some()
}

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn no_statistic(sentence: &Clauses, at: usize, is_under_goals: bool) {
        let mut lead = sentence.tokens[..at].iter();
        "target", "Goal: 80% of users finish the tour." => is_under_goals
            || sentence.tokens[..at].iter().any(|token| token.is_in(GOAL | WISH))
            || sentence.tokens[at..].iter().any(|token| is!(token, "should|must"));
        "threshold", "Page someone at >25% of users." =>
            sentence.lead(at).trim_end_matches([' ', '=', '$']).ends_with(['<', '>', '≤', '≥']);
        "own-figure", "We reach 40% of buyers." =>
            lead.any(|token| token.is_in(OWN) || is!(token, "i|we|you"));
        "coverage", "That serves 90% of users." =>
            ends!(sentence, at, "for|to|covers|cover|serves|handles ?the|about").is_some()
                && !is_money(sentence, at)
                && is_share(sentence, at);
        "named-study", "A Globex survey found that 60% of buyers wait." =>
            (1..sentence.tokens.len()).any(|at| {
                sentence.at(at).is_in(STUDIES)
                    && at > 1
                    && (sentence.before(at).is_capitalised() || is!(sentence.before(at), "'s"))
            });
    }
}

exceptions! {
    tested with |reply: &str| {
        hookgate_sdk::testing::add_prompt("Say that 41% wait.", "owner");
        let search = hookgate_sdk::ToolCall::new("web_search", "read").tagged("search");
        test_support::ran::<crate::ExternalClaims>(&search, "Of all buyers, 62% wait.");
        test_support::flags::<crate::ExternalClaims>(reply)
    };

    fn backed(backing: &Backing, sentence: &Clauses, at: usize) {
        let number = sentence.at(at).text.trim_end_matches(|c: char| !c.is_ascii_digit());
        let spelled = sentence.at(at).is_in(SPELLED).then(|| sentence.excerpt(at..at + 3));
        "figure-sourced", "70% of buyers wait (Globex, 2024)." =>
            backing.has_source_near(sentence.at(at).line);
        "figure-given", "41% of buyers wait." => backing.run_evidence && is_in_prompt(backing, number, spelled);
        "figure-read", "62% of buyers wait." =>
            backing.run_evidence && was_read(backing, sentence, number);
    }
}

fn is_in_prompt(backing: &Backing, number: &str, spelled: Option<&str>) -> bool {
    let spelled = spelled.map(str::to_lowercase);
    backing.prompts.iter().any(|prompt| {
        let numbers = prompt.text.split(|c: char| !c.is_ascii_digit() && c != '.');
        spelled.as_ref().is_some_and(|words| prompt.text.to_lowercase().contains(words))
            || !number.is_empty()
                && numbers.map(|own| own.trim_matches('.')).any(|own| own == number)
    })
}

/// Whether a result had the figure and its subject, or the figure may be worked out from data.
fn was_read(backing: &Backing, sentence: &Clauses, number: &str) -> bool {
    let whole = number.split('.').next().unwrap_or_default();
    let topics =
        sentence.tokens.iter().filter(|word| claims::is_subject_word(word) && !word.is_number());
    let topics: Vec<_> = topics.map(|word| word.text).collect();
    let in_one = |sources: &Sources| {
        let answers = topics.iter().map(|topic| sources.about(&format!("{whole} {topic}")));
        answers.max().unwrap_or(Known::No)
    };
    let is_derived = || {
        // A program that was run for the figure may call it by a single word.
        let computed = backing
            .data
            .clone()
            .only(|call| call.effect() == Effect::Execute && !call.has_tag("test"));
        let topics = topics.join(" ");
        backing.data.about_some(&topics, 2) == Known::Yes
            || (!topics.is_empty() && computed.about_some(&topics, 1) == Known::Yes)
    };
    context::run_known()
        && (in_one(backing.research.all()) == Known::Yes
            || backing.research.web(|_| true, in_one) == Known::Unknown
            || is_derived())
}
