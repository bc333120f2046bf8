"""A service around py-eureka-client."""

import json
import os
import signal
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from py_eureka_client import eureka_client


class Seen(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        seen = [
            {"app": app.name, "id": instance.instanceId, "status": instance.status}
            for app in eureka_client.get_client().applications.applications
            for instance in app.instances
        ]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(seen).encode())

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        pass


def stop(*_: object) -> None:
    eureka_client.stop()
    # The client's heartbeat thread goes on, and would register again.
    os._exit(0)


def main(name: str, port: str, urls: str) -> None:
    signal.signal(signal.SIGTERM, stop)
    eureka_client.init(
        eureka_server=urls,
        app_name=name,
        instance_host="127.0.0.1",
        instance_ip="127.0.0.1",
        instance_port=int(port),
        renewal_interval_in_secs=1,
        duration_in_secs=10,
    )
    HTTPServer(("127.0.0.1", int(port)), Seen).serve_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
