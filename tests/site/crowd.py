"""Many clients at once: crowd.py race|crash."""
import http.client
import itertools
import sqlite3
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness import private_site

CLIENTS, SEATS = 200, 64


def race(site):
    """First all ask together, and nobody lets go. Then all take and release as fast as they can."""
    site.start(f"--seats={SEATS}", "--policy=deny", "--lease-seconds=3600")
    together, turn = threading.Barrier(CLIENTS), threading.Lock()
    held = most_held = 0

    def ask(name):
        status, answer = site.signed("POST", "/v1/leases", id=name, tasks=1)
        assert status in (201, 409) and answer["seats"]["used"] <= SEATS, answer
        return status == 201

    def ask_once(client):
        together.wait()
        return ask(f"first-{client}")

    def churn(client):
        nonlocal held, most_held
        name, holds, granted = f"first-{client}", winners[client], 0
        together.wait()
        for attempt in range(4):
            if holds:
                with turn:
                    held -= 1
                assert site.signed("DELETE", f"/v1/leases/{name}")[0] == 200
            name = f"again-{client}-{attempt}"
            holds = ask(name)
            with turn:
                held += holds
                most_held = max(most_held, held)
            granted += holds
        return granted

    with ThreadPoolExecutor(CLIENTS) as pool:
        winners = list(pool.map(ask_once, range(CLIENTS)))
        held = sum(winners)
        assert held == SEATS == len(site.read("/v1/leases")["leases"]), held
        granted = sum(pool.map(churn, range(CLIENTS)))
    assert granted >= SEATS and most_held <= SEATS, (granted, most_held)
    assert site.read("/status.json")["seats"]["used"] == held
    peaks = [int(row.split(b",")[1]) for row in site.page("/v1/usage.csv?by=time").splitlines()[1:]]
    assert max(peaks) == SEATS, peaks
    refused = CLIENTS * 5 - SEATS - granted
    assert f"map_leases_refused_total {refused}\n".encode() in site.page("/metrics")
    print(f"{SEATS + granted} granted, {refused} refused, at most {max(peaks)} held")


def crash(site):
    """Three times, kills the server while 20 clients are writing."""
    leases, released, reports, numbers = set(), set(), set(), itertools.count()

    def write(_):
        try:
            for number in numbers:
                name = f"run-{number}"
                assert site.signed("POST", "/v1/leases", id=name, tasks=2)[0] == 201
                if number % 3:
                    leases.add(name)
                else:
                    assert site.signed("DELETE", f"/v1/leases/{name}")[0] == 200
                    released.add(name)
                assert site.signed("POST", "/v1/reports", id=name, processes=2, cores=2,
                                   seconds=1800)[0] == 201
                reports.add(name)
        except (OSError, http.client.HTTPException):
            pass

    site.start("--lease-seconds=3600")
    for _ in range(3):
        with ThreadPoolExecutor(20) as pool:
            goal, writers = len(reports) + 60, [pool.submit(write, i) for i in range(20)]
            while len(reports) < goal and not any(writer.done() for writer in writers):
                time.sleep(0.02)
            site.kill()
        assert len(reports) >= goal and not any(writer.exception() for writer in writers)
        site.start("--lease-seconds=3600")
        held = {lease["id"] for lease in site.read_all("leases", "after")}
        stored = {report["id"] for report in site.read_all("reports", "before")}
        assert leases <= held and not released & held and reports <= stored
        status = site.read("/status.json")
        assert (status["seats"]["used"], status["tokens"]["used"]) == (len(held), 2 * len(held))
        assert status["reports"] == len(stored)
        total = site.page("/v1/usage.csv?by=user").splitlines()[1].split(b",")
        assert int(total[1]) == float(total[2]) == len(stored), total
    site.kill()
    assert sqlite3.connect(site.db).execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    print(f"{len(leases)} leases, {len(released)} releases and {len(reports)} reports kept")


with private_site() as private:
    {"race": race, "crash": crash}[sys.argv[1]](private)
