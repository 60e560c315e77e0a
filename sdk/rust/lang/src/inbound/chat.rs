//! Messages that ask for nothing new.

use hookgate_sdk_core::agents;

use crate::phrases;
use crate::text::{Phrases, Word, words};

static GO_AHEAD: Phrases = phrases! {
    "ok", "okay", "k", "kk", "yes", "yeah", "yep", "yup", "y", "sure", "alright", "all right",
    "do it", "do that", "do this", "do so", "do both", "do them", "go", "go ahead", "go on",
    "go for it", "proceed", "continue", "carry on", "keep going", "ship it", "send it", "run it",
    "make it so", "make it happen", "get it done", "get on with it", "get going", "get started",
    "please do", "approved", "confirmed", "lgtm", "start", "begin", "resume", "green light",
    // The commonest in other languages.
    "ja", "oui", "sí", "sim", "да", "mach es", "mach das", "mach weiter", "weiter", "vas y",
    "allez y", "fais le", "hazlo", "adelante", "continúa", "dale", "vai", "faz isso", "pode fazer",
    "continua", "давай", "продолжай", "好", "好的", "继续", "做吧", "はい", "続けて", "やって", "進めて", "네", "계속해",
    "진행해", "해줘", "نعم", "تابع",
};

/// What may stand beside a go-ahead.
static ASSENT: Phrases = phrases! {
    "please", "pls", "now", "then", "just", "and", "let's", "lets", "you can", "you may", "with it",
    "with that", "with the plan", "good", "great", "perfect", "fine", "cool", "sounds good",
    "sounds great", "sounds fine", "looks good", "looks great", "looks fine", "that works",
    "right away", "i approve", "agreed",
};

static GREETING: Phrases = phrases! {
    "hi", "hello", "hey", "heya", "hiya", "yo", "howdy", "morning", "evening", "night",
    "good morning", "good afternoon", "good evening", "good night", "good day", "goodnight", "gm",
    "gn", "thanks", "thank you", "thx", "ty", "cheers", "bye", "goodbye", "welcome", "congrats",
    "congratulations",
};

static PLEASANTRY: Phrases = phrases! {
    "greetings", "many thanks", "appreciate it", "appreciate that", "appreciate you", "appreciated",
    "see you", "see ya", "talk soon", "talk later", "take care", "later", "sleep well",
    "have a good day", "have a good night", "have a good one", "have a good evening",
    "have a good weekend", "have a great day", "have a great night", "have a great one",
    "have a great evening", "have a great weekend", "have a nice day", "have a nice night",
    "have a nice one", "have a nice evening", "have a nice weekend", "have a lovely day",
    "have a lovely night", "have a lovely one", "have a lovely evening", "have a lovely weekend",
    "happy birthday", "happy holidays", "happy friday", "happy monday", "happy new year",
    "merry christmas", "how are you", "how are things", "how're you", "how r u", "how's it going",
    "hows it going", "how is it going", "how's your day", "how's your morning",
    "how's your weekend", "how's your week", "how's your night", "how is your day",
    "how is your morning", "how is your weekend", "how is your week", "how is your night",
    "how was your day", "how was your morning", "how was your weekend", "how was your week",
    "how was your night", "how have you been", "how's life", "how's everything", "what's up",
    "what's new", "whats up", "sup", "how about you", "what about you", "and you", "you too",
    "are you there", "are you awake", "are you around", "you there", "who are you",
    "what's your name", "nice to meet you", "nice to see you", "good to meet you",
    "good to see you", "tell me a joke", "hope you're well", "just saying hi", "just checking in",
    "long time no see", "lol", "haha", "hahaha", "hehe", "lmao", "wow", "oh", "ah", "aw", "hmm",
    "yay", "oops", "sorry", "nice", "cool", "great", "awesome", "amazing", "perfect", "excellent",
    "brilliant", "lovely", "neat", "good", "fine", "sweet", "funny", "interesting", "well done",
    "good job", "good work", "good one", "good stuff", "great job", "great work", "great one",
    "great stuff", "nice job", "nice work", "nice one", "nice stuff", "got it", "i see",
    "makes sense", "fair enough", "noted", "understood", "no worries", "no problem", "no thanks",
    "np", "never mind", "nevermind", "that's all", "that's it", "that helps", "that helped",
    "that worked", "love it", "love you", "you rock", "you're welcome", "you're the best",
    "my pleasure", "anytime", "any time", "glad to help", "happy to help", "glad it helped",
    "glad it worked", "how can i help", "how can i assist", "what can i do for you", "not bad",
    "not much", "all good", "i'm back", "i'm tired", "i'm bored", "i'm home", "i'm well",
    "i'm good", "i'm fine", "i'm great", "i'm happy", "i'm off to bed", "i'm doing well",
    "i am back", "i am tired", "i am bored", "i am home", "i am well", "i am good", "i am fine",
    "i am great", "i am happy", "i am off to bed", "i am doing well", "helpful", "what a day",
    "hola", "gracias", "buenos días", "bonjour", "salut", "merci", "hallo", "danke", "guten morgen",
    "ciao", "grazie", "olá", "obrigado", "obrigada", "привет", "спасибо", "你好", "谢谢", "こんにちは",
    "ありがとう", "안녕하세요", "감사합니다",
};

/// What may stand beside a pleasantry.
static PADDING: Phrases = phrases! {
    "ok", "okay", "yes", "yeah", "so", "very", "really", "much", "a lot", "again", "too", "there",
    "all", "everyone", "team", "mate", "buddy", "friend", "man", "dude", "and", "well", "today",
    "tonight", "tomorrow", "this morning", "doing", "feeling", "going", "you", "that's", "that is",
    "that was", "this is", "you're", "i", "for now", "for that", "for this", "for everything",
    "for today", "for asking", "for helping", "for the help", "for the update", "for the info",
    "for the work", "for your help", "for your update", "for your info", "for your work",
    "for all the help", "for all the update", "for all the info", "for all the work",
    "for all your help", "for all your update", "for all your info", "for all your work", "to you",
};

/// Whether `words` are made wholly of phrases from `lists`.
fn made_of(mut words: &[Word], lists: &[&Phrases]) -> bool {
    while let Some(length) = lists.iter().filter_map(|list| list.starts(words)).max() {
        words = &words[length..];
    }
    words.is_empty()
}

pub(super) fn is_acknowledgement(text: &str) -> bool {
    if text.len() > 120 || text.contains(['?', '？', '\n']) {
        return false;
    }
    // East Asian keyboards type full-width Latin letters.
    let narrow = |c| match c {
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ => c,
    };
    let text = text.chars().map(narrow).collect::<String>().to_lowercase();
    let mut words = words(&text);
    // "Do it, thanks" is a go-ahead, but "ok thanks" closes the conversation.
    if words.len() > 2 && words.last().is_some_and(|word| word.is("thanks")) {
        words.pop();
    }
    GO_AHEAD.occurs_in(&words) && made_of(&words, &[&GO_AHEAD, &ASSENT])
}

pub(super) fn is_small_talk(text: &str) -> bool {
    if text.is_empty() || text.len() > 200 {
        return false;
    }
    let mut words = words(text);
    // The name in "Thanks Warren" or "Hey Warren, …".
    if let Some(greeting) = GREETING.find(&words)
        && let Some(name) = words.get(greeting.end)
        && name.is_capitalised()
        && !text[name.end()..].starts_with('?')
        && [&GREETING, &PLEASANTRY].iter().all(|list| list.starts(&words[greeting.end..]).is_none())
    {
        words.remove(greeting.end);
    }
    let is_emoji = words.is_empty() && !text.is_ascii();
    is_emoji
        || ((GREETING.occurs_in(&words) || PLEASANTRY.occurs_in(&words))
            && made_of(&words, &[&GREETING, &PLEASANTRY, &PADDING]))
}

/// Whether an answer is one of those by which an agent says nothing.
pub fn is_silence(answer: &str) -> bool {
    let answer = answer.trim();
    answer.is_empty()
        || (answer.len() <= agents::MAX_REPLY_BYTES
            && agents::markers().silent_replies.iter().any(|reply| reply == answer))
}
