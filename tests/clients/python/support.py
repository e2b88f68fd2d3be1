"""Runs the program under test, which $GESTUS names."""

import json
import logging
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

GESTUS = os.path.abspath(os.environ.get("GESTUS", "build/gestus"))
PATIENCE = 90  # Only a test that is failing waits this long.
ENDLESS = '<bml id="endless"><wait id="w" duration="5000"/></bml>'
LONG_LINE = "One two three. " + "This line goes on and on, with no end in sight. " * 12

os.environ.pop("GESTUS_TOKEN", None)
logging.getLogger("gestus").addHandler(logging.NullHandler())


def run(*arguments, input="", secret=""):
    environment = {**os.environ, "GESTUS_TOKEN": secret}
    command = [GESTUS, *arguments]
    return subprocess.run(command, input=input, env=environment, text=True, capture_output=True, check=True).stdout


class Server:
    def __init__(self, settings=None, secret="", port=0):
        self._folder = tempfile.TemporaryDirectory()
        config = Path(self._folder.name, "config.json")
        # The fastest voice, since these tests are not about it.
        config.write_text(json.dumps({"version": 1, "speech": {"voice": "kal16"}, "server": settings or {}}))
        self._errors = Path(self._folder.name, "stderr")
        with self._errors.open("w") as errors:
            self._process = subprocess.Popen(
                [GESTUS, "serve", "--port", str(port), "--config", config],
                env={**os.environ, "GESTUS_TOKEN": secret},
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        with self._process.stdout as output:
            self.url = output.readline().strip()
        assert self.url, self._errors.read_text()
        self.port = int(self.url.rpartition(":")[2])

    def stop(self, how=signal.SIGTERM):
        if self._process.returncode is not None:
            return
        self._process.send_signal(how)
        status = self._process.wait(PATIENCE)
        errors = self._errors.read_text()
        self._folder.cleanup()
        assert not re.search("Sanitizer|runtime error:", errors), errors
        assert status == (0 if how == signal.SIGTERM else -how), errors
