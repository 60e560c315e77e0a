//! The sender's own words.

use hookgate_sdk_core::{Role, context};

use super::literals::{self, Literals};
use super::{chat, envelope, pasted};
use crate::text::Prose;

/// How much is read at each end of a long message. A request stands before or after what is pasted.
const END_BYTES: usize = 4096;

/// What the sender wrote, without the agent's envelope, quoted history and code blocks.
#[derive(Debug)]
pub struct Message {
    text: String,
    /// `text`, with its literals blanked.
    pub(super) plain: String,
    pub(super) literals: Literals,
    pub(super) has_code_block: bool,
    is_notification: bool,
}

impl Message {
    /// Reads the text of a `before_prompt_build` event.
    pub fn new(text: &str) -> Self {
        let (mut text, has_code_block) = envelope::strip(text);
        if text.len() > 2 * END_BYTES {
            let boundary = |from| (from..).find(|&at| text.is_char_boundary(at)).unwrap_or(from);
            text.replace_range(
                boundary(END_BYTES)..boundary(text.len() - END_BYTES).max(boundary(END_BYTES)),
                "\n",
            );
        }
        let (plain, literals) = literals::blank(&text);
        Message { text, plain, literals, has_code_block, is_notification: false }
    }

    /// As [`new`](Self::new), with only what may be a request: no pasted output, log or document,
    /// and nothing of a notification.
    pub fn request(text: &str) -> Self {
        let whole = Message::new(text);
        if context::role() == Role::Agent
            && (envelope::opens_with_tag(text) || envelope::opens_with_banner(&whole.text))
        {
            return Message { is_notification: true, ..Message::new("") };
        }
        let (text, pasted) = pasted::split(&whole.text);
        if pasted.is_empty() {
            return whole;
        }
        let (plain, literals) = literals::blank(&text);
        let has_code_block = whole.has_code() || text.is_empty();
        Message { text, plain, literals, has_code_block, is_notification: false }
    }

    /// Whether the agent wrote it to report on background work. Only [`request`](Self::request)
    /// looks for that.
    pub fn is_notification(&self) -> bool {
        self.is_notification
    }

    /// The sender's own words; of a long message, its first and last 4 KiB.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its sentences, without quotations, inline code, paths and addresses.
    pub fn prose(&self) -> Prose<'_> {
        Prose::new(&self.plain)
    }

    /// Whether it came with a code block, or names code, a path or an identifier.
    pub fn has_code(&self) -> bool {
        self.has_code_block || self.literals.code || self.literals.path.is_some()
    }

    /// Whether it is only greetings, thanks and the like. An acknowledgement is not.
    pub fn is_small_talk(&self) -> bool {
        !self.has_code() && chat::is_small_talk(&self.text) && !self.is_acknowledgement()
    }

    /// Whether it is a bare go-ahead, such as "ok, do it".
    pub fn is_acknowledgement(&self) -> bool {
        !self.has_code() && chat::is_acknowledgement(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn envelopes_are_stripped() {
        for text in [
            "[Wed 2026-03-11 23:51 PDT] Ship it?",
            "[Telegram Ana (@ana) id:42 +3m 2026-03-11T23:51Z] Ship it?\n[message_id: 7]",
            "Sender (untrusted metadata):\n```json\n{\"name\":\"Ana\"}\n```\n\nShip it?",
            "Chat history: ⟦openclaw:ctx⟧\nBo: what time is it\n\nShip it?",
            "Ship it?\n\nContext: ⟦openclaw:ctx⟧\ntopic\n\nmore",
            "[Chat messages since your last reply - for context]\nBo: hi\n\n\
             [Current message - respond to this]\n[Wed 2026-03-11 23:51 PDT] Ship it?",
            "[Replying to Bo id:3]\nwhat time is it\n[/Replying]\nShip it?",
            "[Replying to: \"what time is it\"]\n\nShip it?",
            "<system-reminder>\nwhat time is it\n</system-reminder>\nShip it?",
            "System: [2026-03-11 23:50:01 PDT] Exec finished\n\nShip it?",
            "{\"sender\": \"Ana\", \"message_id\": 7}\nShip it?",
            "> what time is it\r\nShip it?\r\n```\ndate\n```",
            "Ship it?\nCurrent time: Friday, December 25th, 2026 - 8:12 AM (UTC)",
            "@hook_bot Ship it?",
        ] {
            assert_eq!(Message::new(text).text(), "Ship it?", "{text}");
        }
    }

    #[test]
    fn the_senders_own_brackets_and_tags_stay() {
        for text in ["[urgent] Ship it?", "<b>Ship</b> it?", "Context:\nwe are late", "[1, 2] sum?"]
        {
            assert_eq!(Message::new(text).text(), text);
        }
    }

    #[test]
    fn a_long_message_is_read_at_both_ends() {
        for padding in 0..4 {
            for count in [2040, 2045, 2046, 50_000] {
                let text = format!("First{} {} last", "x".repeat(padding), "🙂".repeat(count));
                let message = Message::new(&text);
                assert!(message.text().starts_with("First") && message.text().ends_with("last"));
                assert!(message.text().len() < 2 * END_BYTES + 8);
            }
        }
    }

    #[test]
    fn chat_is_told_from_requests() {
        for text in ["hi", "Hey Warren, how are you?", "thanks so much!", "👍", "lol nice", "你好"]
        {
            assert!(Message::new(text).is_small_talk(), "{text}");
        }
        for text in ["ok", "OK, do it.", "yes please", "Sounds good, go ahead!", "ＯＫ", "继续"]
        {
            let message = Message::new(text);
            assert!(message.is_acknowledgement() && !message.is_small_talk(), "{text}");
        }
        for text in
            ["hi, deploy it", "Hey, Status?", "do it?", "ok but wait", "don't do it", "", "2+2"]
        {
            let message = Message::new(text);
            assert!(!message.is_acknowledgement() && !message.is_small_talk(), "{text}");
        }
        assert!(!Message::new("ok thanks").is_acknowledgement());
    }

    #[test]
    fn a_name_may_follow_a_greeting() {
        for text in [
            "hi robin",
            "robin, thanks",
            "thanks, robin!",
            "good morning robin, how are you?",
            "nice work robin",
        ] {
            assert!(Message::new(text).is_small_talk(), "{text}");
        }
        for text in [
            "hey weather",
            "thanks, push",
            "thanks, shorter",
            "hi status",
            "nice try",
            "push, thanks",
        ] {
            assert!(!Message::new(text).is_small_talk(), "{text}");
        }
    }

    #[test]
    fn a_notification_asks_for_nothing() {
        let text = "<task-notification>\nDone\n</task-notification>\nRead the result in /tmp/a.txt";
        assert!(!Message::request(text).needs().is_empty());
        hookgate_sdk_core::testing::set_field("sender_role", "agent");
        assert!(Message::request(text).is_notification());
        assert!(Message::request(text).needs().is_empty());
        assert!(Message::request("[Background job 7 is done]\nRead /tmp/a.txt").is_notification());
        assert!(!Message::request("[urgent] Read /tmp/a.txt").is_notification());
        assert!(!Message::request("Read /tmp/a.txt").needs().is_empty());
    }
}
