//! The `discipline` bundle.

use super::turn::{Turn, section_ids};
use crate::support::{Home, field, rules};

#[test]
fn sections_come_in_order_and_keep_their_bytes() {
    let overlay = "[[plugins.prompt-overlay.settings.overrides]]\n";
    let home = Home::new(&format!(
        "bundles = [\"discipline\"]\n{overlay}stable_prefix = \"P\"\ninteraction_style = \"I\"\n\
         {overlay}models = [\"*-mini\"]\ntool_enforcement = \"\"\n"
    ));
    let mut server = home.serve();
    let first = Turn::new("1").prompt(&mut server, "What time is it?");
    let order = ["interaction_style", "execution_bias", "tool_enforcement", "stable_prefix"];
    assert_eq!(section_ids(&first), order);
    assert_eq!(first["sections"], Turn::new("2").prompt(&mut server, "Hi")["sections"]);

    let emptied = Turn::new("3").with("model", "gpt-5-mini").prompt(&mut server, "Hi");
    assert_eq!(section_ids(&emptied), ["interaction_style", "execution_bias", "stable_prefix"]);
}

#[test]
fn two_objections_share_one_retry_that_asks_for_the_whole_answer() {
    let home = Home::new("");
    let (mut server, turn) = (home.serve(), Turn::new("1"));
    turn.prompt(&mut server, "What branch am I on?");
    let outcome = turn.answer(&mut server, "You are on main. Now let me update the docs.");
    assert_eq!(rules(&outcome), ["planning-only", "tool-required"]);
    assert_eq!(field(&outcome, "reason").matches("whole answer").count(), 2);
}

#[test]
fn notes_are_short_and_a_channel_can_keep_them_to_the_log() {
    let home = Home::new(
        "bundles = [\"discipline\"]\n[[plugins.tool-enforcement.overrides]]\nchannel = \"whatsapp\"\nmode = \"observe\"\n",
    );
    let mut server = home.serve();
    let mut reply_on = |channel| {
        let turn = Turn::new(channel).with("channel", channel).with("model", "other");
        turn.prompt(&mut server, "What is in /srv/app/config.yaml?");
        turn.send(&mut server, "It sets the port.")
    };
    let noted = reply_on("slack");
    assert_eq!(field(&noted, "footer"), "[Not checked with a tool: file contents]");
    let logged = reply_on("whatsapp");
    assert_eq!((rules(&logged), logged.get("text")), (vec!["tool-required"], None));
}

#[test]
fn mistaken_settings_are_refused_by_name() {
    for (settings, cause) in [
        ("tool-enforcement.settings]\nskip = [\"maths\"]", "`maths` is no category"),
        ("follow-through.settings]\nauto_continue = { max_cycles = 99 }", "max_cycles"),
        ("prompt-overlay.settings]\noverrides = [{ models = [\"x\"] }]", "override 1 sets none"),
    ] {
        let home = Home::new(&format!("bundles = [\"discipline\"]\n[plugins.{settings}\n"));
        let output = home.run(&["reload"]);
        assert!(output.code != 0 && output.stderr.contains(cause), "{}", output.stderr);
    }
}
