"""How each real agent is started, and what it calls its tools."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

# A network with nothing but loopback.
ALONE = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


class Cli:
    def __init__(self, project, home):
        self.project, self.home = project, home

    def as_sent(self, text):
        return text

    def run(self, prompt, steps, cwd="."):
        """The requests that the model got."""
        program = Path(os.environ["AIOSON_AGENTS_BIN"], self.name)
        env = {"HOME": str(self.home.root), "PATH": os.environ["PATH"], **self.env}
        job = {"command": [str(program), *self.start(), prompt], "env": env, "steps": steps}
        done = subprocess.run(
            [*isolation(), sys.executable, Path(__file__).with_name("model.py")],
            input=json.dumps(job),
            cwd=self.project / cwd,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


@cache
def isolation():
    tried = subprocess.run(["env", *ALONE, "true"], capture_output=True)
    return [] if tried.returncode else ALONE


class Claude(Cli):
    name = "claude"
    env = {
        "ANTHROPIC_BASE_URL": "{url}",
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }

    def start(self):
        return ["--allowedTools=Bash,Write,EnterWorktree", "--permission-mode=default", "-p"]

    def read(self, path):
        return call("Read", file_path=str(self.project / path))

    def write(self, path):
        return call("Write", file_path=str(self.project / path), content="x\n")

    def shell(self, command):
        return call("Bash", command=command)

    def mcp(self, tool, **arguments):
        return call(f"mcp__aioson-memory__{tool}", **arguments)

    def delegate(self, task):
        kind = {"subagent_type": "general-purpose", "run_in_background": False}
        return call("Agent", description="Help", prompt=task, **kind)


class Codex(Cli):
    name = "codex"
    env = {}

    def start(self):
        self.home.write(
            ".codex/config.toml", f'[projects."{self.project.root}"]\ntrust_level = "trusted"\n'
        )
        provider = 'model_providers.x={name="x",base_url="{url}/v1",wire_api="responses"}'
        unattended = ["--dangerously-bypass-hook-trust", "--sandbox=danger-full-access"]
        return ["exec", *unattended, "--model=gpt-5.5", "-c", "model_provider=x", "-c", provider]

    def read(self, path):
        return self.shell(f"sed -n 1,200p {path}")

    def write(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n"
        return {"name": "apply_patch", "input": patch}

    def shell(self, command):
        return call("exec_command", cmd=command, login=False)

    def mcp(self, tool, **arguments):
        return {**call(tool, **arguments), "namespace": "mcp__aioson_memory"}


class Gemini(Cli):
    name = "gemini"
    env = {
        "GOOGLE_GEMINI_BASE_URL": "{url}",
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }

    def start(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        self.home.write(".gemini/settings.json", json.dumps(settings))
        return ["--yolo", "--model=gemini-2.5-flash", "-p"]

    def as_sent(self, text):
        return text.replace("<", "&lt;").replace(">", "&gt;")

    def read(self, path):
        return call("read_file", file_path=path)

    def write(self, path):
        return call("write_file", file_path=path, content="x\n")

    def shell(self, command):
        return call("run_shell_command", command=command)

    def mcp(self, tool, **arguments):
        return call(f"mcp_aioson-memory_{tool}", **arguments)


class Copilot(Cli):
    name = "copilot"
    env = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": "{url}/v1",
        "COPILOT_MODEL": "gpt-4.1",
        "COPILOT_ALLOW_ALL": "true",
    }

    def start(self):
        return ["--allow-all-tools", "-p"]

    def read(self, path):
        return call("view", path=str(self.project / path))

    def write(self, path):
        return call("create", path=str(self.project / path), file_text="x\n")

    def shell(self, command):
        return call("bash", command=command, description="Run")

    def mcp(self, tool, **arguments):
        return call(f"aioson-memory-{tool}", **arguments)

    def delegate(self, task):
        return call(
            "task", agent_type="explore", name="help", description="Help", prompt=task, mode="sync"
        )


CLIS = {it.name: it for it in (Claude, Codex, Gemini, Copilot)}
