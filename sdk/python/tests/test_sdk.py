import unittest
from dataclasses import dataclass, field
from types import ModuleType
from typing import Literal

from hookgate_sdk import Guard, Kubernetes, ToolCall
from hookgate_sdk._guard import guard_in, hooks_of
from hookgate_sdk.testing import TestHost


@dataclass
class Grant:
    tool: str
    hosts: tuple[str, ...] = ()


@dataclass
class Settings:
    limit: int = 3
    share: float = 0.5
    action: Literal["ask", "deny"] = "ask"
    owner: str | None = None
    grants: list[Grant] = field(default_factory=list)


class Sample(Guard):
    name = "sample"
    settings = Settings()

    def before_tool_call(self, call, cx):
        return None


class SdkTest(unittest.TestCase):
    def test_a_misspelt_hook_is_refused(self):
        with self.assertRaisesRegex(TypeError, "`before_toolcall` is no hook: write `before_tool_call`"):
            type("Typo", (Guard,), {"before_toolcall": lambda *_: None})

    def test_a_guard_has_its_own_hooks_and_those_of_its_bases(self):
        module = ModuleType("guard")
        module.Guard, module.Sample = Guard, Sample
        module.Derived = type("Derived", (Sample,), {"command": lambda *_: None})
        self.assertEqual(hooks_of(guard_in(module)), ["before_tool_call", "command"])
        module.Other = type("Other", (Guard,), {})
        with self.assertRaisesRegex(TypeError, "one subclass of Guard, not 2"):
            guard_in(module)

    def test_settings_lie_over_the_defaults(self):
        guard = TestHost().load(Sample, share=1, owner="me", grants=[{"tool": "mail", "hosts": ["a"]}])
        self.assertEqual(guard.settings, Settings(3, 1.0, "ask", "me", [Grant("mail", ("a",))]))
        self.assertEqual(Sample.settings, Settings())

    def test_a_wrong_setting_is_named(self):
        for settings, error in [
            ({"limt": 1}, "`limt` is no setting"),
            ({"limit": True}, "`limit`: expected int, found True"),
            ({"action": "drop"}, "`action`: expected Literal"),
            ({"owner": 1}, "`owner`: expected str . None"),
            ({"grants": [{}]}, r"`grants\[0\]`.*'tool'"),
            ({"grants": [{"tool": "mail", "hosts": "a"}]}, r"`grants\[0\].hosts`: expected tuple"),
        ]:
            with self.subTest(settings), self.assertRaisesRegex(ValueError, error):
                TestHost().load(Sample, **settings)

    def test_a_hits_start_is_an_index_of_the_string(self):
        text = "é😀 one\nçTwo"
        hits = TestHost().context.patterns.find(["(?i)two", r"(?-u:\b)one"], text)
        found = [(hit.pattern, hit.line, text[hit.start : hit.start + 3]) for hit in hits]
        self.assertEqual(found, [(1, 1, "one"), (0, 2, "Two")])

    def test_the_ledger_gives_the_newest_entries_or_the_page_after_a_cursor(self):
        host = TestHost()
        for tool in "abc":
            host.add_call(ToolCall(tool, "read", tags=[tool]))
        for query, tools in [
            ({"limit": 2}, "bc"),
            ({"after": 0, "limit": 2}, "ab"),
            ({"tag": "b"}, "b"),
        ]:
            self.assertEqual("".join(call.facts.tool for call in host.context.ledger.calls(**query)), tools)

    def test_a_change_and_a_note_reach_the_host_and_a_change_must_be_a_dict(self):
        host = TestHost()
        host.context.change_arguments({"command": "ls"})
        host.context.tell_model("Listed.")
        self.assertEqual((host.changed_arguments, host.model_notes), ({"command": "ls"}, ["Listed."]))
        with self.assertRaisesRegex(TypeError, "expected dict"):
            host.context.change_arguments("ls")

    def test_a_field_may_have_keys_that_the_sdk_does_not_know(self):
        host = TestHost(fields={"commands": '[{"name": ["kubectl"], "kubernetes": {"context": "a", "new": 1}}]'})
        self.assertEqual(host.context.commands()[0].kubernetes, Kubernetes("a", None))
        self.assertEqual((host.context.repository(), host.context.added_text()), (None, []))
