"""The package as a whole process: its import, its command, threads and Ctrl-C."""

import json
import re
import signal
import sys
import time
from pathlib import Path

import pytest

import floatproof

ROOT = Path(__file__).parents[2]
ENDLESS = "--mode=fuzz-only --samples=1000000000000"
PROPERTY = "def prop_fails(x: float):\n    assert x + 1 > x\n"


def test_the_import_loads_nothing_else(start_python):
    code = "import sys; old = set(sys.modules); import floatproof; print(set(sys.modules) - old)"
    assert start_python("-c", code).communicate()[0] == "{'floatproof'}\n"


def test_every_public_name_exists():
    assert all(hasattr(floatproof, name) for name in dir(floatproof))
    assert floatproof.__version__ in (ROOT / "Cargo.toml").read_text()


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        ("--version", 0, "floatproof "),
        ("prove a.py", 1, "1 refuted"),
        ("prove missing.py", 2, "missing.py"),
        ("prove --nonsense", 2, "Usage: floatproof prove"),
    ],
)
def test_the_command_has_its_exit_status(start_python, write, arguments, status, text):
    write("a.py", PROPERTY)
    command = start_python("-m", "floatproof", *arguments.split())
    assert text in "".join(command.communicate())
    assert command.returncode == status


def test_the_command_prefers_the_active_environment(start_python, write, tmp_path):
    def reproduction(**variables):
        command = start_python(
            "-m", "floatproof", "prove", "a.py", "--format=json", **variables
        )
        return json.loads(command.communicate()[0])["results"][0]["reproduce"]

    write("a.py", PROPERTY)
    (tmp_path / "active/bin").mkdir(parents=True)
    (tmp_path / "active/bin/python").symlink_to(sys.executable)
    assert sys.executable in reproduction()
    assert "active/bin/python" in reproduction(VIRTUAL_ENV=str(tmp_path / "active"))


def test_ctrl_c_makes_the_command_report(start_python, write):
    write("a.fpcore", "(FPCore prop_same (x) (<= (sin x) 1))")
    command = start_python("-m", "floatproof", "prove", "a.fpcore", *ENDLESS.split())
    # Its threads start after its handler is set.
    while len(list(Path(f"/proc/{command.pid}/task").iterdir())) < 3:
        assert command.poll() is None
        time.sleep(0.01)
    command.send_signal(signal.SIGINT)
    assert "interrupted" in command.communicate(timeout=60)[0]
    assert command.returncode == 2


def test_another_thread_runs_meanwhile_and_can_interrupt(start_python, write):
    script = """
        import math, os, signal, threading, time
        from floatproof import prove

        def interrupt():
            while len(os.listdir("/proc/self/task")) < 4:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=interrupt, daemon=True).start()
        try:
            prove(lambda x: math.sin(x) <= 1, mode="fuzz-only", samples=10**12)
        except KeyboardInterrupt:
            print(prove(lambda x: x == x).verdict)
    """
    assert start_python(write("long.py", script)).communicate(timeout=60) == (
        "proved\n",
        "",
    )


def test_the_examples_of_the_manual_run(start_python, write):
    manual = (ROOT / "docs/library.md").read_text()
    for text, name in re.findall(r"```python\n(# (\S+)\n.*?)```", manual, re.DOTALL):
        write(name, text)
    examples = "\n".join(re.findall(r"```pycon\n(.*?)```", manual, re.DOTALL))
    run = start_python(
        "-m", "doctest", "-o", "ELLIPSIS", write("examples.txt", examples)
    )
    assert ">>> " in examples
    assert run.communicate() == ("", "")
