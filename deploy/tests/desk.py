"""The organiser's commands, run in a container beside the services.

The local runs happen there too, so that they have the same packages and processor as the services.
"""

import json

from deploy.tests.target import ROOT, run, until

_SERVICE = ["--nats=tls://nats:4222", "--credentials=/tmp/organiser.toml", "--tls-ca=/tmp/ca.crt"]


class Desk:
    def __init__(self, exec_command, secrets):
        self._exec = exec_command
        for name in ("organiser.toml", "ca.crt"):
            self.write(name, (secrets / name).read_text())

    def run(self, *command, text=""):
        return run(*self._exec, *command, input=text).stdout

    def write(self, path, text):
        self.run("install", "-D", "-m600", "/dev/stdin", f"/tmp/{path}", text=text)

    def ask(self, *arguments):
        return self.run("cogfront", *arguments, *_SERVICE)

    def report(self, *arguments):
        """What the service says, or None while it cannot be reached."""
        done = run(*self._exec, "cogfront", *arguments, "--json", *_SERVICE, input="", check=False)
        if "cannot reach" in done.stderr:
            return None
        assert not done.returncode, done.stderr
        return json.loads(done.stdout)

    def staffed(self):
        return {offer["model"] for offer in self.report("models") or [] if offer["workers"]}

    def await_workers(self, models):
        until(lambda: self.staffed() >= set(models), f"workers for {models}")

    def lacks_workers(self, model):
        return (others := self.staffed()) and model not in others

    def add_study(self, name, **endings):
        """A bundled study's data, and a copy of its file for each ending."""
        folder = ROOT / "studies" / name
        for data in folder.glob("*.csv"):
            self.write(f"{name}/{data.name}", data.read_text())
        for variant, ending in endings.items():
            self.write(f"{name}/{variant}.toml", (folder / "study.toml").read_text() + ending)

    def front(self, results):
        """In hexadecimal, so that nothing on the way changes a line ending."""
        return bytes.fromhex(self.run("od", "-An", "-v", "-tx1", f"/tmp/{results}/front.csv"))

    def local_front(self, study):
        self.run("cogfront", "run", study, "--workers=2", "--out", f"/tmp/local/{study}")
        return self.front(f"local/{study}")
