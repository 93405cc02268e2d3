"""Drawing in headless Chromium, on the pages in tests/web."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from tests.tools import WEB, require_programs

_SECONDS_BEFORE_GIVING_UP = 300
_FLAGS = (
    "--headless --use-angle=swiftshader --enable-unsafe-swiftshader --disable-dev-shm-usage "
    "--no-first-run --disable-extensions --disable-background-networking --disable-quic "
    "--disable-component-update --disable-sync --no-proxy-server"
).split()
# Nothing but the test's own server can be looked up.
_FLAGS.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")


class _Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path != "/scenes":
            return super().do_GET()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.scenes).encode())

    def do_POST(self):
        results = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(204)
        self.end_headers()
        self.server.results.put(results)

    def log_message(self, *_):
        pass


def draw(scenes, profile):
    """For each scene, {"pixels": [r, g, b, a, ...]} or {"error": text}."""
    require_programs("chromium")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=WEB)) as server:
        server.scenes, server.results = scenes, queue.Queue()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # as root it will not start in one
        page = f"http://127.0.0.1:{server.server_port}/"
        command = ["chromium", *_FLAGS, *sandbox, f"--user-data-dir={profile}", page]
        with subprocess.Popen(command, start_new_session=True) as browser:
            threading.Thread(target=lambda: server.results.put(browser.wait()), daemon=True).start()
            try:
                results = server.results.get(timeout=_SECONDS_BEFORE_GIVING_UP)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()
    assert isinstance(results, list), f"Chromium ended with status {results}"
    return results
