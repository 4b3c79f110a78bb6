"""A private MUNGE daemon and map-site on loopback, and a client that signs as a job does."""
import contextlib
import ctypes
import http.client
import json
import os
import re
import secrets
import shutil
import subprocess
import tempfile
import time

MUNGE_OPT_SOCKET = 8
libmunge = ctypes.CDLL("libmunge.so.2")
libmunge.munge_ctx_create.restype = ctypes.c_void_p
libc = ctypes.CDLL(None)
DIES_WITH_US = ["setpriv", "--pdeathsig=KILL"]


class Site:
    def __init__(self, directory):
        self.directory = directory
        self.socket = f"{directory}/munge.socket"
        self.db = f"{directory}/site.db"
        self.process = None
        self.port = 0

    def start(self, *flags):
        """On a free port, and on the same one when started again."""
        self.process = subprocess.Popen(
            DIES_WITH_US + [f"{os.environ['MAP_PREFIX']}/bin/map-site", "--config=/dev/null",
                            f"--listen=127.0.0.1:{self.port}", f"--db={self.db}",
                            f"--munge-socket={self.socket}", "--requests-per-second=1000000",
                            *flags], stderr=subprocess.PIPE, text=True)
        line = self.process.stderr.readline()
        listening = re.search(r"listening on http://127.0.0.1:(\d+)", line)
        assert listening, line
        self.port = int(listening[1])
        with open(f"{self.db}.token") as file:
            self.token = file.read().strip()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.communicate()
        self.process = None

    def sign(self, payload):
        munge = ctypes.c_void_p(libmunge.munge_ctx_create())
        libmunge.munge_ctx_set(munge, MUNGE_OPT_SOCKET, self.socket.encode())
        made = ctypes.c_char_p()
        result = libmunge.munge_encode(ctypes.byref(made), munge, payload, len(payload))
        credential = made.value
        libc.free(made)
        libmunge.munge_ctx_destroy(munge)
        assert result == 0, f"MUNGE error {result}"
        return credential

    def request(self, method, path, body=None, headers=None):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 100)) as link:
            link.request(method, path, body, headers or {})
            response = link.getresponse()
            return response.status, response.read()

    def signed(self, method, path, **members):
        payload = f"map-site/1 {method} {path} {secrets.token_hex(8)}\n{json.dumps(members)}"
        status, body = self.request(method, path, self.sign(payload.encode()))
        return status, json.loads(body)

    def page(self, path):
        status, body = self.request("GET", path, None, {"Authorization": f"Bearer {self.token}"})
        assert status == 200, (path, status, body)
        return body

    def read(self, path):
        return json.loads(self.page(path))

    def read_all(self, name, cursor):
        items, position = [], ""
        while position is not None:
            answer = self.read(f"/v1/{name}?{cursor}={position}")
            items += answer[name]
            position = answer["next"]
        return items


@contextlib.contextmanager
def private_site():
    with tempfile.TemporaryDirectory(prefix="map-site-") as directory:
        site = Site(directory)
        with open(os.open(f"{directory}/key", os.O_WRONLY | os.O_CREAT, 0o600), "wb") as key:
            key.write(os.urandom(128))
        munged = subprocess.Popen(
            DIES_WITH_US + [shutil.which("munged") or "/usr/sbin/munged", "--foreground", "--force",
                            f"--socket={site.socket}", f"--key-file={directory}/key",
                            f"--pid-file={directory}/pid", f"--seed-file={directory}/seed"],
            stderr=subprocess.DEVNULL)
        try:
            while not os.path.exists(f"{directory}/pid"):
                assert munged.poll() is None, "munged did not start"
                time.sleep(0.05)
            yield site
        finally:
            site.kill()
            munged.kill()
            munged.wait()
