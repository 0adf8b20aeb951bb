"""A real Dask cluster of two processes, on loopback."""

import json
import os
import pickle
import platform
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Executor
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from solver import Limits, Rules, WorkerError, compare, rate
from solver.study import cluster, runner, workers
from solver.study.store import Store

LIMITS = Limits(max_nodes=2000)


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def local():
    return rate("1-1000", limits=LIMITS, workers=1)


def test_a_cluster_gives_the_same_rows(client, local, untimed):
    assert untimed(rate("1-1000", limits=LIMITS, executor=client).deals) == untimed(local.deals)
    assert client.status == "running"


def test_the_command_takes_a_schedulers_address(client, local, klondike):
    options = "--deals", "1-1000", "--max-nodes", 2000, "--json"
    result = klondike("rate", *options, "--scheduler", client.scheduler.address)
    nodes = [json.loads(line)["nodes"] for line in result.stdout.splitlines()]
    assert nodes == [row["nodes"] for row in local.summary]


def test_a_function_is_sent_to_the_cluster(client, untimed):
    def first_move(seen, rng):
        return next(iter(seen.legal_moves()), None)

    options = {"strategies": [first_move, "greedy"], "ceiling": False}
    remote = compare("1-10", executor=client, **options)
    assert untimed(remote.deals) == untimed(compare("1-10", **options).deals)


def test_every_further_column_is_worked_out_on_the_cluster(client, untimed):
    by = {"suit": lambda position: position.shown[0][0].suit, "built in": "first_moves"}
    for study, extras in ((rate, {"shortest": True, "verify": True}), (compare, {"losses": True})):
        options = {"rules": Rules(), "limits": LIMITS, "by": by, **extras}
        remote, here = study("10-22", executor=client, **options), study("10-22", **options)
        assert untimed(remote.deals) == untimed(here.deals)
        assert list(remote.by) == list(here.by) != []


def test_a_strategy_in_a_file_is_sent_to_the_cluster(client, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def turn(seen, rng):\n    return 'draw' if seen.stock else None\n")
    (row,) = compare("1-3", strategies=f"{file}:turn", ceiling=False, executor=client).summary
    assert (row["games"], row["moves"]) == (3, 8)


TURN = "def turn(seen, rng):\n    return 'draw' if len(seen.waste) < {} else None\n"


@pytest.mark.parametrize(
    "text",
    [
        "from beside import turn",
        "import beside\ndef turn(seen, rng):\n    return beside.turn(seen, rng)",
        "def turn(seen, rng):\n    import beside\n    return beside.turn(seen, rng)",
    ],
    ids=["from", "import", "as it runs"],
)
@pytest.mark.parametrize("spec", ["travels.py:turn", "travels:turn"])
def test_a_strategy_takes_its_own_modules_along(client, tmp_path, monkeypatch, text, spec):
    """No other process has this folder on its path, and the module beside it changes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "travels.py").write_text(text)
    for cards in (3, 12):
        (tmp_path / "beside.py").write_text(TURN.format(cards))
        try:
            (row,) = compare("1-2", strategies=spec, ceiling=False, executor=client).summary
        finally:
            for name in ("travels", "beside"):
                sys.modules.pop(name, None)
        assert row["moves"] == cards / 3


def test_a_strategy_that_cannot_travel_is_named(client):
    lock = threading.Lock()
    with pytest.raises(WorkerError, match=r"cannot be sent to the workers.*lock"):
        compare("1-2", strategies=lambda seen, rng: lock and None, executor=client)


def test_a_workers_notice_reaches_the_user(client, caplog):
    with cluster.cluster_pool(client, None) as pool:
        pool.result(pool.submit(lambda control: control.notify("slow"), control=None))
        wait_until(lambda: "slow" in caplog.messages)


@pytest.mark.parametrize("change", ["edited", "older"])
def test_a_worker_with_other_code_is_refused_before_a_store_is_made(client, tmp_path, change):
    def alter(undo):
        from solver.jit.digest import package_digest
        from solver.study import workers

        workers.package_digest = package_digest
        sys.modules.pop("solver.study.cluster_tasks", None)
        if not undo and change == "edited":
            workers.package_digest = lambda: package_digest(copy)
        elif not undo:
            sys.modules["solver.study.cluster_tasks"] = None

    copy = shutil.copytree(Path(workers.__file__).parents[1], tmp_path / "solver")
    with (copy / "players" / "strategies.py").open("a") as file:
        file.write("EDITED = True\n")
    one = [min(client.nthreads())]
    client.run(alter, False, workers=one)
    try:
        with pytest.raises(WorkerError, match="has another version of klondike-solver"):
            rate("1-10", executor=client, store=tmp_path / "a.db")
    finally:
        client.run(alter, True, workers=one)
    assert not (tmp_path / "a.db").exists()


def test_a_worker_on_another_python_is_named_and_is_sent_no_bytecode(client, monkeypatch):
    """Bytecode would crash it. A plain pickle can hold none."""
    run, submit = client.run, client.submit

    def plainly(send):
        return lambda *call, **options: send(*pickle.loads(pickle.dumps(call)), **options)

    monkeypatch.setattr(client, "run", plainly(run))
    monkeypatch.setattr(client, "submit", plainly(submit))
    with cluster.cluster_pool(client, None) as pool:
        assert pool.result(pool.submit(lambda control: 7, control=None)) == 7
        monkeypatch.setattr(platform, "python_version_tuple", lambda: ("3", "99", "0"))
        with pytest.raises(WorkerError, match=r"not .* on Python 3\.99"):
            pool.result(pool.submit(lambda control: 7, control=None))
    with pytest.raises(WorkerError, match=r"worker at tcp.* runs Python 3.*this is Python 3\.99"):
        rate("1-10", executor=client)


@pytest.fixture(params=["is paused", "has stopped"])
def stall(request, client, monkeypatch):
    """Pauses a worker as Dask does for lack of memory, or stops its process, for one test."""
    for name, seconds in {"_SILENT_SECONDS": 3, "_POLL_SECONDS": 0.2}.items():
        monkeypatch.setattr(cluster, name, seconds)
    pids = client.run(os.getpid)

    def pause_at(fraction, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = fraction

    with ExitStack() as stack:

        def stall(address):
            if request.param == "has stopped":
                os.kill(pids[address], signal.SIGSTOP)
                stack.callback(os.kill, pids[address], signal.SIGCONT)
            else:
                client.run(pause_at, 1e-9, workers=[address])
                stack.callback(client.run, pause_at, 0.8, workers=[address])
                wait_until(lambda: "paused" in statuses(client))
            return f"{address} {request.param}"

        yield stall
    wait_until(lambda: statuses(client) == {"running"})


def statuses(client):
    return {worker["status"] for worker in client.scheduler_info()["workers"].values()}


def test_the_tasks_of_a_stalled_worker_go_to_another(client, stall, caplog):
    with cluster.cluster_pool(client, None) as pool:
        tasks = [pool.submit(lambda n, _: time.sleep(0.3) or n, n, control=None) for n in range(8)]
        fault = stall(min(client.nthreads()))
        wait_until(lambda: pool.check() or (fault in caplog.text and all(t.done() for t in tasks)))
        assert list(map(pool.result, tasks)) == list(range(8))


def test_a_run_whose_workers_all_stall_names_them_and_ends(client, stall, monkeypatch):
    monkeypatch.setattr(cluster, "_WAIT_SECONDS", 2)
    faults = [stall(address) for address in client.nthreads()]
    wait_until(lambda: len(statuses(client)) == 1)
    with pytest.raises(WorkerError, match="no workers that can work") as error:
        rate("1-10", executor=client)
    assert all(fault in str(error.value) for fault in faults)


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_ctrl_c_stops_the_tasks_on_the_workers(client, monkeypatch):
    def busy():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    def endless(work, batch, control):
        while True:
            control.check()
            time.sleep(0.01)

    def interrupt(_pool):
        wait_until(busy)
        raise KeyboardInterrupt

    monkeypatch.setattr(runner, "_timed", endless)
    monkeypatch.setattr(cluster.ClusterPool, "check", interrupt)
    with pytest.raises(KeyboardInterrupt):
        rate("1-10", executor=client)
    wait_until(lambda: not busy())


class Killer(Executor):
    """Passes tasks to the cluster, and kills one of its workers as the sixth goes out."""

    def __init__(self, client):
        self.executor, self.tasks = client.get_executor(pure=False), 0
        self.victim = min(client.run(os.getpid).values())

    def submit(self, *arguments):
        future = self.executor.submit(*arguments)
        self.tasks += 1
        if self.tasks == 6:
            os.kill(self.victim, signal.SIGKILL)
        return future


def test_a_worker_may_die_in_mid_run(client, local, untimed):
    killer = Killer(client)
    study = rate("1-1000", limits=LIMITS, executor=killer, workers=2)
    assert killer.tasks > 6
    assert untimed(study.deals) == untimed(local.deals)
    client.wait_for_workers(2)
    assert killer.victim not in client.run(os.getpid).values()


def test_an_unreachable_scheduler_is_named(klondike, monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = klondike("rate", "--scheduler", address, "--store", tmp_path / "a.db")
    assert result.exit_code == 2
    assert f"cannot reach a Dask scheduler at '{address}'" in result.stderr
    assert not list(tmp_path.iterdir())


def test_losing_the_last_worker_is_said_and_ends_the_run(monkeypatch, caplog):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    with (
        LocalCluster(n_workers=1, processes=False, **options) as local,
        Client(local, set_as_default=False) as client,
    ):
        write = Store.write

        def write_and_lose(*arguments):
            write(*arguments)
            monkeypatch.setattr(Store, "write", write)
            local.scale(0)

        monkeypatch.setattr(Store, "write", write_and_lose)
        monkeypatch.setattr(cluster, "_WAIT_SECONDS", 2)
        with pytest.raises(WorkerError, match="has no workers"):
            rate("1-100000000", rules=Rules(), limits=LIMITS, executor=client)
    assert any("no workers. Waiting" in text for text in caplog.messages)


def test_losing_the_scheduler_is_one_plain_error(tmp_path):
    script = """if True:
        import time
        from distributed import LocalCluster
        options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
        local = LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options)
        print(local.scheduler_address, flush=True)
        time.sleep(600)
    """
    store, pipes = tmp_path / "a.db", {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with ExitStack() as stack:

        def start(*words):
            process = subprocess.Popen([sys.executable, *words], text=True, **pipes)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        scheduler = start("-c", script)
        address = scheduler.stdout.readline().strip()
        deals = "--deals", "1-100000000", "--max-nodes", "100"
        study = start("-m", "solver", "rate", *deals, "--scheduler", address, "--store", store)
        wait_until(store.exists)
        scheduler.kill()
        _, error = study.communicate(timeout=120)
    assert study.returncode == 2
    assert error == f"Error: the connection to the Dask scheduler at '{address}' was lost\n"
