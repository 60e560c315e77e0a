"""A full-screen program in a tmux server of its own, which renders what a user would see."""

import shlex
import time

from .server import wait_for


class Screen:
    def __init__(self, command, home, env, ready):
        self._home, self._ready = home, ready
        self._tmux("new-session", "-d", "-x", "200", "-y", "200", shlex.join(command), env=env)

    def _tmux(self, *arguments, **options):
        # A socket's full path may be too long, so it is given from the workspace.
        return self._home.run("tmux", "-u", "-S", "../tmux", *arguments, **options).stdout

    def __enter__(self):
        try:
            self.wait_for(self._ready)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._tmux("kill-server", check=False)

    def text(self):
        return self._tmux("capture-pane", "-p", "-J", check=False).strip()

    def wait_for(self, text, after=0):
        wait_for(lambda: self.text().count(text) > after, lambda: f"{text!r} on\n{self.text()}")

    def type(self, line, until):
        """Enters a line, and waits until `until` is on the screen once more than it was."""
        if line:
            seen = self.text().count(line)
            self._tmux("send-keys", "-l", line)
            self.wait_for(line, seen)
        time.sleep(1)  # An Enter that comes too soon is taken for part of a paste.
        self.press("Enter", until=until)

    def press(self, *keys, until):
        seen = self.text().count(until)
        self._tmux("send-keys", *keys)
        self.wait_for(until, seen)
