//! The contract's words as enums.
//!
//! The contract passes them as strings so that they can grow. Each enum therefore reads a word
//! that it does not know as its most cautious variant.

macro_rules! vocabulary {
    (
        $(#[$doc:meta])*
        $name:ident, otherwise $fallback:ident {
            $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            #[doc = concat!("Reads a word. One that is not known is [`Self::", stringify!($fallback), "`].")]
            pub fn parse(word: &str) -> Self {
                match word {
                    $($word => Self::$variant,)*
                    _ => Self::$fallback,
                }
            }

            /// The contract's word.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}

vocabulary! {
    /// What a tool call, or one command of it, does.
    Effect, otherwise Unknown {
        /// Changes nothing.
        Read = "read",
        /// Changes a file or a record.
        Write = "write",
        /// Sends something out. A fetch does too, in its URL.
        Send = "send",
        /// Deletes.
        Destructive = "destructive",
        /// Runs code, which may do anything.
        Execute = "execute",
        /// Not in the catalogue, so it may do anything.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// What a call does to a file or folder.
    Access, otherwise Unknown {
        /// Reads or lists it.
        Read = "read",
        /// Creates or changes it.
        Write = "write",
        /// Removes it.
        Delete = "delete",
        /// It may be any of these.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// How far a tool call has got.
    Status, otherwise Unknown {
        /// It has not reported. Agents lose results, so it may well have run.
        Pending = "pending",
        /// It succeeded.
        Ok = "ok",
        /// It ran and failed.
        Error = "error",
        /// It did not run.
        Blocked = "blocked",
        /// It ended, and the agent did not say how.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// What the guards said to a call.
    Verdict, otherwise Unknown {
        /// It could run.
        Allow = "allow",
        /// The owner was asked.
        Ask = "ask",
        /// It was stopped.
        Deny = "deny",
        /// It may be any of these.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// The owner's answer to a question about a call.
    Approval, otherwise Unknown {
        /// Yes, this time.
        Once = "once",
        /// Yes, for the rest of the session.
        Session = "session",
        /// No.
        Refused = "refused",
        /// The call may have run, but nothing further is approved.
        Unknown = "unknown",
    }
}

vocabulary! {
    /// Who wrote a prompt.
    Role, otherwise Other {
        /// The person whose agent it is.
        Owner = "owner",
        /// Anybody else, such as another member of a chat.
        Other = "other",
        /// An agent: the prompt is a subagent's brief or report.
        Agent = "agent",
        /// A schedule.
        System = "system",
    }
}

vocabulary! {
    /// Where a value was seen.
    Origin, otherwise Text {
        /// In the owner's prompt.
        Owner = "owner",
        /// In a schedule's prompt.
        System = "system",
        /// In somebody else's prompt.
        Other = "other",
        /// In an agent's prompt.
        Agent = "agent",
        /// In a call that was approved for the session.
        Approval = "approval",
        /// In a field of a result that outsiders cannot set.
        Field = "field",
        /// In the text of a search result.
        Search = "search",
        /// In the text of any other result.
        Text = "text",
    }
}

vocabulary! {
    /// What started a run.
    Trigger, otherwise Other {
        /// A person's message.
        User = "user",
        /// The agent's timer.
        Heartbeat = "heartbeat",
        /// A scheduled job.
        Cron = "cron",
        /// A job that a person started.
        Manual = "manual",
        /// A guard's request for a new turn.
        Resume = "resume",
        /// The agent, to save its memory notes.
        Memory = "memory",
        /// The agent, because its context is full.
        Overflow = "overflow",
        /// Anything else.
        Other = "other",
    }
}

impl Trigger {
    /// Whether the prompt is the agent's own boilerplate, and nobody's request.
    pub fn is_housekeeping(self) -> bool {
        matches!(self, Trigger::Heartbeat | Trigger::Memory | Trigger::Overflow)
    }
}

vocabulary! {
    /// Who asked for a tool call.
    Source, otherwise Unknown {
        /// The user.
        User = "user",
        /// The agent, of its own accord.
        Agent = "agent",
        /// Third-party text.
        ExternalContent = "external_content",
        /// The agent does not say. Most do not.
        Unknown = "unknown",
    }
}

#[test]
fn a_new_word_grants_nothing() {
    assert_eq!(Effect::parse("pay"), Effect::Unknown);
    assert_eq!(Access::parse("append"), Access::Unknown);
    assert_eq!(Approval::parse("always"), Approval::Unknown);
    assert_eq!(Role::parse("admin"), Role::Other);
    assert_eq!(Origin::parse("memory"), Origin::Text);
    assert_eq!(Source::parse("plugin"), Source::Unknown);
}
