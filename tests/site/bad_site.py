"""What can stand where a site should: bad_site.py MODE PORT LOG. Logs each request's first line."""
import random
import socket
import sys
import threading
import time

mode, port, log = sys.argv[1], int(sys.argv[2]), sys.argv[3]
ANSWERS = {
    "noise": random.Random(1).randbytes(4096),
    "portal": b"HTTP/1.0 200 OK\r\n\r\n<h1>Please log in</h1>",
    "conflict": b'HTTP/1.0 409 Conflict\r\n\r\n{"seats": {"used": 1, "total": 1}}',
    "reject": b"HTTP/1.0 400 Bad Request\r\n\r\nno",
    "redirect": b"HTTP/1.0 307 Go\r\nLocation: http://127.0.0.1:%d/elsewhere\r\n\r\n" % port,
}


def serve(link):
    with link, open(log, "ab", 0) as file:
        file.write(link.recv(65536).split(b"\r")[0] + b"\n")
        try:
            link.sendall(ANSWERS.get(mode, b"HTTP/1.0 200 OK\r\n\r\n" if mode == "flood" else b""))
            while mode == "flood":
                link.sendall(b"[" * 65536)
            if mode == "hang":
                time.sleep(3600)
            link.shutdown(socket.SHUT_WR)
            while link.recv(65536):
                pass
        except OSError:
            pass


if mode == "silent-dns":
    resolver = socket.socket(type=socket.SOCK_DGRAM)
    resolver.bind(("127.0.0.1", port))
else:
    listener = socket.create_server(("127.0.0.1", port))
print("listening", flush=True)
while True:
    if mode == "silent-dns":
        resolver.recv(512)
        with open(log, "a") as queries:
            queries.write("query\n")
    else:
        threading.Thread(target=serve, args=(listener.accept()[0],), daemon=True).start()
