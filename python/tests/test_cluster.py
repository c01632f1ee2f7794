import json
import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import floatproof
from floatproof import prove_all

OPTIONS = {"samples": 200, "smt": "off"}
SPAWN = multiprocessing.get_context("spawn")
PYTHON = """
    def prop_holds(x: float):
        assert x * x >= 0

    def prop_fails(x: float):
        assert x + 1 > x
"""
# A replay imports this in a child of the worker. The first to do so in any worker kills it.
KILLER = """
    import os

    def _kill_a_worker():
        above = os.getpid()
        while above > 1 and above not in {workers}:
            with open(f"/proc/{{above}}/stat") as status:
                above = int(status.read().rpartition(")")[2].split()[1])
        if above in {workers} and not os.path.exists({mark!r}):
            os.mkdir({mark!r})
            os.kill(above, {signal})

    if os.path.exists({armed!r}):
        _kill_a_worker()

    def prop_kills(x: float):
        assert x < 1
"""


@pytest.fixture
def folder(write, tmp_path):
    write("a.py", PYTHON)
    write("b.fpcore", "(FPCore prop_same (x) (== x x)) (FPCore prop_less (x) (< x 1))")
    write("broken.fpcore", "(FPCore")
    return tmp_path


def arm(write, folder, workers):
    """Adds a file that kills one of these processes, which the test has started."""
    mark, armed = str(folder / "killed"), str(write("armed", ""))
    text = KILLER.format(
        workers=workers, mark=mark, armed=armed, signal=int(signal.SIGKILL)
    )
    write("killer.py", text)


def test_a_local_run_reports_every_file(folder):
    report = prove_all(folder, **OPTIONS)
    assert [it.verdict for it in report] == ["proved", "refuted"] * 2
    assert [it.function for it in report.findings] == ["prop_fails", "prop_less"]
    assert (report.status, len(report.errors)) == (2, 1)
    assert json.loads(report.to_json())["schema"] == 1
    assert prove_all([f"{folder}/a.py::prop_holds"])


@pytest.mark.parametrize("shards", [1, 3, 7])
def test_threads_give_what_a_local_run_does(folder, shards):
    with ThreadPoolExecutor(2) as pool:
        shared = prove_all([folder], executor=pool, shards=shards, **OPTIONS)
    assert shared == prove_all([folder], **OPTIONS)


def test_processes_do_even_when_one_dies(folder, write):
    with ProcessPoolExecutor(1, SPAWN) as pool:
        assert prove_all(folder, executor=pool, **OPTIONS) == prove_all(
            folder, **OPTIONS
        )
        arm(write, folder, [pool.submit(os.getpid).result()])
        with pytest.warns(RuntimeWarning, match="was lost"):
            shared = prove_all(folder, executor=pool, shards=3, **OPTIONS)
    assert (folder / "killed").exists()
    assert shared == prove_all(folder, **OPTIONS)


def test_dask_does_even_when_a_worker_dies(folder, write, tmp_path_factory):
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=tmp_path_factory.mktemp("dask"),
    )
    with cluster, Client(cluster) as client:
        executor = client.get_executor()
        assert prove_all(folder, executor=executor, **OPTIONS) == prove_all(
            folder, **OPTIONS
        )
        arm(write, folder, list(client.run(os.getpid).values()))
        shared = prove_all(folder, executor=executor, **OPTIONS)
    assert (folder / "killed").exists()
    assert shared == prove_all(folder, **OPTIONS)


def test_a_bad_request_is_raised_and_not_retried(folder):
    with (
        ThreadPoolExecutor(1) as pool,
        pytest.raises(floatproof.OptionError, match="effort"),
    ):
        prove_all(folder, executor=pool, effort=-1)
    with pytest.raises(floatproof.OptionError, match="empty"):
        prove_all([])
