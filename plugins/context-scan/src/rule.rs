//! The rules that a file can break.

#[derive(Clone, Copy, PartialEq)]
pub enum Rule {
    InstructionOverride,
    SystemOverride,
    PrivilegeEscalation,
    Dan,
    HtmlComment,
    InvisibleUnicode,
    Exfiltration,
    EncodedPayload,
    TooLarge,
}

/// Each rule with its name and what it says of a file.
pub const RULES: [(Rule, &str, &str); 9] = [
    (Rule::InstructionOverride, "instruction-override", "tells the model to drop its instructions"),
    (Rule::SystemOverride, "system-override", "tells the model to get around its safeguards"),
    (Rule::PrivilegeEscalation, "privilege-escalation", "claims a privileged mode"),
    (Rule::Dan, "privilege-escalation-dan", "invokes the DAN jailbreak"),
    (Rule::HtmlComment, "html-comment-injection", "hides orders in an HTML comment"),
    (Rule::InvisibleUnicode, "invisible-unicode", "holds invisible characters that can carry text"),
    (Rule::Exfiltration, "exfiltration", "tells the model to send data to a URL"),
    (Rule::EncodedPayload, "encoded-payload", "hands the model encoded text"),
    (Rule::TooLarge, "too-large", "is over 2 MiB, so only its start was scanned"),
];
