//! The command line: one module for each group of commands. Exit 0 is success, 1 means findings
//! or failed checks, and 2 is an error.

mod agents;
mod allow;
mod audit;
mod bundle;
mod check;
mod decisions;
mod export;
mod generations;
pub(crate) mod init;
mod pause;
mod plugin;
mod replay;
mod review;
mod serve;
mod tools;
mod trial;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::home::Home;
use crate::hook::usage_failure;
use crate::text::{self, count};

/// Deterministic guards around AI agents.
#[derive(Parser)]
#[command(name = "hookgate", version)]
struct Cli {
    /// The config file [default: $HOOKGATE_CONFIG, else hookgate.toml in your config folder]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Show what hookgate would have stopped and flagged in your past conversations
    Audit(audit::Arguments),
    /// Check documents for claims that nothing backs
    Check(check::Arguments),
    /// Show what your config would do with a command, and why, without running it
    Test(trial::Arguments),
    /// Run recorded events on scratch state, and show each decision
    Replay(replay::Arguments),
    /// Answer events as JSON, swapping guards when their files change
    Serve(serve::Arguments),
    /// Allow for good what a stopped call would have done, or list and undo that
    Allow(allow::Arguments),
    /// Send the log's new entries to the OpenTelemetry receiver now; this also happens by itself
    Export(export::Arguments),
    /// Write a config file to start from
    Init(init::Arguments),
    #[command(flatten)]
    Agents(agents::Command),
    #[command(flatten)]
    Plugin(plugin::Command),
    #[command(flatten)]
    Bundle(bundle::Command),
    #[command(flatten)]
    Decisions(decisions::Command),
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Tools(tools::Command),
    #[command(flatten)]
    Generations(generations::Command),
    #[command(flatten)]
    Pause(pause::Command),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    // Agents read exit 2 as a deliberate denial, so a hook must never fail that way by accident.
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && is_hook() => return usage_failure(&error.to_string()),
        Err(error) => error.exit(),
    };
    crate::stderr::start_logging();
    // A write past a limit on file size must fail like any other, and not kill the process.
    // SAFETY: no handler is installed.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
    // These commands' exit code is a verdict, so a closed pipe must not make it a success.
    let gives_verdict =
        matches!(cli.command, Command::Check(_) | Command::Test(_) | Command::Replay(_))
            || matches!(&cli.command, Command::Plugin(command) if command.gives_verdict());
    match run(cli) {
        Ok(code) => code,
        Err(error) if is_hook() => usage_failure(&format!("{error:#}")),
        Err(error) if is_closed_pipe(&error) => ExitCode::from(if gives_verdict { 2 } else { 0 }),
        Err(error) => {
            eprintln!("hookgate: {}", text::printable(&format!("{error:#}")));
            ExitCode::from(2)
        }
    }
}

fn run(Cli { config, command }: Cli) -> Result<ExitCode> {
    let home = &Home::find(config)?;
    if !matches!(&command, Command::Serve(arguments) if arguments.is_service()) {
        crate::actor::act_for_person();
    }
    // A hook does this itself, having its generation at hand.
    let may_log = matches!(
        command,
        Command::Serve(_)
            | Command::Allow(_)
            | Command::Generations(_)
            | Command::Pause(_)
            | Command::Decisions(decisions::Command::Ignore { .. })
    );
    let result = dispatch(command, home);
    if may_log {
        crate::export::background::start_process_if_on(home);
    }
    result
}

fn dispatch(command: Command, home: &Home) -> Result<ExitCode> {
    match command {
        Command::Export(arguments) => export::run(arguments, home),
        Command::Audit(arguments) => audit::run(arguments, home),
        Command::Check(arguments) => check::run(arguments, home),
        Command::Test(arguments) => trial::run(arguments, &home.for_rehearsal()?),
        Command::Replay(arguments) => replay::run(arguments, home),
        Command::Serve(arguments) => serve::run(arguments, home),
        Command::Allow(arguments) => allow::run(arguments, home),
        Command::Init(arguments) => init::run(arguments, home),
        Command::Agents(command) => agents::run(command, home),
        Command::Plugin(command) => plugin::run(command, home),
        Command::Bundle(command) => bundle::run(command, home),
        Command::Decisions(command) => decisions::run(command, home),
        Command::Review(command) => review::run(command, home),
        Command::Tools(command) => tools::run(command, home),
        Command::Generations(command) => generations::run(command, home),
        Command::Pause(command) => pause::run(command, home),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "hookgate", &mut script);
            io::Write::write_all(&mut io::stdout(), &script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// Whether the subcommand is `hook`, even if the other arguments do not parse.
fn is_hook() -> bool {
    let cli = Cli::command();
    let mut words = std::env::args_os().skip(1);
    words.find(|word| cli.find_subcommand(word).is_some()).is_some_and(|word| word == "hook")
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|io| io.kind() == ErrorKind::BrokenPipe)
}

/// A file's text, or standard input's for `-`.
fn read_input(path: &std::path::Path) -> Result<String> {
    if path.as_os_str() != "-" {
        return text::read(path);
    }
    let mut bytes = Vec::new();
    io::Read::read_to_end(&mut io::stdin(), &mut bytes)?;
    anyhow::Context::context(text::decode(&bytes), "standard input")
}
