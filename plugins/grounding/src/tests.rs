use hookgate_sdk::{Guard, ToolCall, testing};

use crate::Grounding;

const DF: &str = "Filesystem Size Used Avail Use%\n/dev/sda1 256G 225G 31G 88%\nreal 0.2s";

fn read(result: &str) {
    let mut call = ToolCall::new("web_fetch", "read").tagged("fetch");
    call.external = true;
    testing::add_call(call.clone(), "ok");
    Grounding::default().after_tool_call(&call, "ok", result);
}

fn ask() {
    testing::add_prompt("Look it up.", "owner");
    Grounding::default().before_prompt_build("Look it up.");
}

pub fn flags_after_df(answer: &str) -> bool {
    ask();
    read(DF);
    test_support::flags::<Grounding>(answer)
}

#[test]
fn sentences() {
    test_support::assert_labels("grounding", |text| {
        let (result, answer) = text.split_once(" => ").unwrap();
        ask();
        read(result);
        test_support::flags::<Grounding>(answer);
        testing::findings().first().map_or("-".into(), |finding| finding.rule.clone())
    });
}

#[test]
fn what_is_kept_is_bounded_and_nothing_read_is_denied() {
    let page = |number: usize| -> String {
        let line = |at: usize| {
            format!(
                "item{at} of page{number} costs ${at}.{number} at https://shop.example/{number}/{at} {:x}\n",
                0xabc_def0 + at * 977 + number
            )
        };
        (0..400).map(line).collect()
    };
    ask();
    for number in 1..30 {
        read(&page(number));
        let stored: hookgate_sdk::serde_json::Value =
            hookgate_sdk::state::Scope::Session.get("memory").unwrap();
        assert!(stored.to_string().len() <= 48 << 10);
    }
    assert!(!test_support::flags::<Grounding>("It costs $7.1. Source: https://shop.example/1/7"));
}

/// The turn reads a source file with `half` on each side of a cut, and then gets `output`.
fn flags_after_cut_code(half: &str, output: &str, answer: &str) -> bool {
    testing::reset();
    ask();
    let code = format!("{half}[…]\n{half}");
    test_support::ran::<Grounding>(&ToolCall::new("read", "read").tagged("file-read"), &code);
    read(output);
    test_support::flags::<Grounding>(answer)
}

#[test]
fn a_cut_in_code_hides_settings_and_comments_but_no_measurement() {
    let flags =
        |answer: &str| flags_after_cut_code(&"let disk = open(path);\n".repeat(60), DF, answer);
    assert!(flags("You have 143 GB free."));
    assert!(flags("Source: https://shop.example/disks"));
    assert!(!flags("The buffer holds 64 MB."));
    assert!(!flags("The comment says \"never open this disk twice\"."));
}

#[test]
fn a_cut_file_hides_no_figure_that_a_program_gave_by_name() {
    let flags = |output: &str, answer: &str| {
        flags_after_cut_code(&"// Keep 10% spare.\n".repeat(80), output, answer)
    };
    assert!(flags("coverage: 41.2% of statements", "Coverage is 68.4%."));
    assert!(flags("Ran 1310 tests", "It ran 800 tests."));
    assert!(!flags("Ran 1310 tests\n[…]", "It ran 800 tests."));
}

#[test]
fn what_passed_while_the_guard_was_off_flags_nothing() {
    let flags = |meanwhile: fn()| {
        testing::reset();
        ask();
        read(DF);
        meanwhile();
        ask();
        read(DF);
        test_support::flags::<Grounding>("You have 143 GB. Source: https://shop.example/disks")
    };
    assert!(flags(|| ()));
    assert!(!flags(|| testing::add_call(ToolCall::new("web_fetch", "read"), "ok")));
    assert!(!flags(|| testing::add_prompt("See https://shop.example/disks.", "owner")));
}
