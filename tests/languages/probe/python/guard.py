from dataclasses import dataclass

from hookgate_sdk import (
    Ask,
    Context,
    Delivery,
    Deny,
    Finding,
    Guard,
    Patterns,
    Reply,
    Revision,
    Section,
    ToolCall,
)


@dataclass
class Settings:
    greeting: str = "hello"


def describe(call: ToolCall) -> str:
    words = [call.tool, call.effect]
    words += ["external"] if call.external else []
    words += [f"intent={call.intent}"] if call.intent else []
    words += [f"tag={tag}" for tag in call.tags]
    words += [f"host={host}" for host in call.hosts]
    words += [f"path={p.path}:{p.access}:{'inside' if p.in_workspace else 'outside'}" for p in call.paths]
    words += [f"control={c.argument}:{c.kind}:{c.value}" for c in call.controls]
    words += [f"segment={','.join(s.argv)}:{s.effect}" for s in call.segments]
    return " ".join(words)


def fields(cx: Context) -> str:
    added, last, cluster, repository = cx.added_text()[0], cx.commands()[-1], cx.kubernetes(), cx.repository()
    assert cluster and last.kubernetes
    return (
        f"added={added.path}:{added.text} last={','.join(last.name)}:{last.kubernetes.context}"
        f" cluster={cluster.context}:{cluster.namespace}"
        f" branch={repository.push_branch if repository else 'none'} temporary={cx.folders().temporary[0]}"
    )


def report_hits(text: str, cx: Context) -> Delivery | None:
    hits = cx.patterns.find(["@[a-z]+", "#[0-9]+"], text)
    if not hits:
        return None
    for hit in hits:
        cx.report(Finding("hit", "A hit.", hit.line, hit.text, "the fix"))
    places = ", ".join(f"pattern {hit.pattern} at {text[hit.start]}" for hit in hits)
    groups = ",".join(group or "none" for group in cx.patterns.captures("#(x)?([0-9]+)", text))
    return Delivery(notes=[places, f"groups {groups}"])


class Probe(Guard):
    name = "probe"
    version = "0.1.0"
    summary = "Uses every hook and import"
    on_error = "closed"
    rules = ("echo", "hit")
    commands = {"probe WHAT": "Shows what the guard sees"}
    settings = Settings()

    def check(self, patterns: Patterns) -> None:
        patterns.find([self.settings.greeting], "")

    def before_prompt_build(self, text: str, cx: Context) -> list[Section]:
        cx.run.publish("prompt", text)
        cx.session.set("kept", text)
        cx.session.set("gone", 1)
        cx.session.remove("gone")
        cx.store.set("shared", True)
        return [Section("greeting", self.settings.greeting, "stable"), Section("echo", text)]

    def context_file(self, name: str, text: str, cx: Context) -> str | None:
        return f"{name}: {text}" if text else None

    def before_tool_call(self, call: ToolCall, cx: Context) -> Ask | Deny | None:
        if cx.field("reasoning") == "ask":
            return Ask("echo", describe(call), "the fix")
        if cx.field("reasoning") == "deny":
            return Deny("echo", describe(call), "the fix")
        if cx.field("reasoning") == "fields":
            cx.tell_model(fields(cx))
        if cx.field("reasoning") == "change":
            cx.change_arguments(cx.args() | {cx.command_argument(): 'echo "é"'})
            cx.tell_model("changed")
        return None

    def after_tool_call(self, call: ToolCall, status: str, text: str, cx: Context) -> str | None:
        if text == "tell":
            cx.tell_model("told")
        return None if status == "ok" else f"{call.tool} {status}: {text}"

    def before_finalize(self, text: str, cx: Context) -> Revision | None:
        return Revision("echo", "A draft.", f"attempt {cx.attempt()}", budget=2) if text == "draft" else None

    def message_sending(self, text: str, cx: Context) -> Delivery | Deny | None:
        for guard, finding in cx.findings_so_far():
            return Delivery(notes=[f"after {guard}/{finding.rule}"])
        if text == "withhold":
            return Deny("echo", "Withheld.")
        if text == "rewrite":
            return Delivery(rewrite="new text", resume="Go on.")
        if text == "crash":
            print("about to crash")
            raise RuntimeError("the probe crashed")
        return report_hits(text, cx)

    def command(self, usage: str, argument: str, cx: Context) -> Reply:
        if argument == "context":
            company = "attended" if cx.holds("attended") else "alone"
            event = f"model={cx.field('model')} time={cx.time()} mode={cx.mode()}"
            return Reply(f"{event} {company} fact={cx.fact('other.colour')}", resume="Go on.")
        if argument == "state":
            run, session, store = (",".join(scope.keys()) for scope in (cx.run, cx.session, cx.store))
            return Reply(f"run={run} session={session} store={store} kept={cx.session.get('kept')}")
        prompt, call = cx.ledger.prompts()[0], cx.ledger.calls()[0]
        seen = cx.ledger.sightings("email", "ann@example.org")[0]
        return Reply(
            f"prompt={prompt.role}:{prompt.sender}:{prompt.text}"
            f" call={call.facts.tool}:{call.verdict}:{call.status}"
            f" seen={seen.origin} horizon={cx.ledger.horizon()}"
        )
