"""Imports research.json into a real n8n and has it mail a report, all on loopback.

    python integrations/n8n/check.py PATH/TO/n8n target/debug/till

It needs n8n 2 and `pip install aiosmtpd`, takes minutes, and is not part of CI.
"""

import argparse
import contextlib
import email
import email.policy
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from aiosmtpd.controller import Controller

HERE = Path(__file__).resolve().parent
CORPUS = HERE.parents[1] / "lib/research/corpus"
HOST = "127.0.0.1"
STARTUP_SECONDS = 900
# Everything in n8n that would call its makers' servers.
SWITCHED_OFF = [
    "N8N_DIAGNOSTICS_ENABLED",
    "N8N_VERSION_NOTIFICATIONS_ENABLED",
    "N8N_VERSION_NOTIFICATIONS_WHATS_NEW_ENABLED",
    "N8N_TEMPLATES_ENABLED",
    "N8N_COMMUNITY_PACKAGES_ENABLED",
    "N8N_VERIFIED_PACKAGES_ENABLED",
    "N8N_PERSONALIZATION_ENABLED",
    "N8N_DYNAMIC_BANNERS_ENABLED",
    "N8N_HIRING_BANNER_ENABLED",
    "N8N_LICENSE_AUTO_RENEW_ENABLED",
    "N8N_AI_ENABLED",
]


class Mailbox:
    """Keeps the messages that the mail server is given."""

    def __init__(self) -> None:
        self.messages: list[bytes] = []

    async def handle_DATA(self, _server: object, _session: object, envelope: Any) -> str:  # noqa: N802
        self.messages.append(envelope.content)
        return "250 OK"


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def running(command: list[str], environment: dict[str, str], folder: Path) -> Iterator[None]:
    """Runs a server in a process group of its own, so that its children stop with it."""
    process = subprocess.Popen(command, env=environment, cwd=folder, start_new_session=True)
    try:
        yield
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def post(url: str, body: dict[str, str]) -> tuple[int, str]:
    """Posts once the server is there: n8n refuses, then answers 503 or 404, while it starts."""
    request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + STARTUP_SECONDS
    while time.monotonic() < deadline:
        try:
            with opener.open(request, timeout=STARTUP_SECONDS) as reply:
                if "json" in reply.headers.get_content_type():
                    return reply.status, reply.read().decode()
        except urllib.error.HTTPError as error:
            if error.code not in (404, 503):
                return error.code, error.read().decode()
        except urllib.error.URLError:
            pass
        time.sleep(2)
    raise TimeoutError(f"nothing answered at {url}")


def install(n8n: str, environment: dict[str, str], folder: Path, till_port: int, mail_port: int) -> None:
    """Imports the workflow, changing only Till's port, and a credential for the mail server."""
    workflow = (HERE / "research.json").read_text().replace(f"{HOST}:8501", f"{HOST}:{till_port}")
    (folder / "workflow.json").write_text(workflow)
    smtp = {"host": HOST, "port": mail_port, "secure": False, "disableStartTls": True}
    credential = {"id": "tillSmtp", "name": "Till SMTP", "type": "smtp", "data": smtp}
    (folder / "credentials.json").write_text(json.dumps([credential]))
    for step in (
        ["import:credentials", "--input=credentials.json"],
        ["import:workflow", "--input=workflow.json"],
        ["publish:workflow", "--id=tillResearch"],
    ):
        subprocess.run([n8n, *step], env=environment, cwd=folder, check=True)


def check(webhook: str, mailbox: Mailbox) -> None:
    status, reply = post(webhook, {"topic": "size guides and returns"})
    assert status == 200 and json.loads(reply)["emailed"], (status, reply)
    [message] = [email.message_from_bytes(raw, policy=email.policy.default) for raw in mailbox.messages]
    assert message["Subject"] == "Research report: size guides and returns", message["Subject"]
    for kind in ("plain", "html"):
        part = message.get_body((kind,))
        assert part is not None and "Returns fell 4%" in part.get_content(), kind

    status, reply = post(webhook, {"topic": "returns", "mode": "solo"})
    assert status == 502 and "no mode called" in reply and len(mailbox.messages) == 1, (status, reply)
    print(f"Delivered {message['Subject']!r}. A refused request came back as an error and sent no mail.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("n8n", type=os.path.abspath)
    parser.add_argument("till", type=os.path.abspath)
    programs = parser.parse_args()
    till_port, n8n_port, mail_port = free_port(), free_port(), free_port()
    mailbox = Mailbox()
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as servers:
        folder = Path(name)
        environment = dict.fromkeys(SWITCHED_OFF, "false") | {
            "PATH": os.environ["PATH"],
            "HOME": name,
            "TILL_HOME": name,
            "N8N_USER_FOLDER": name,
            "N8N_LISTEN_ADDRESS": HOST,
            "N8N_PORT": str(n8n_port),
            "N8N_RUNNERS_BROKER_PORT": str(free_port()),
        }
        install(programs.n8n, environment, folder, till_port, mail_port)
        mail = Controller(
            mailbox, hostname=HOST, port=mail_port, server_hostname="localhost", ready_timeout=60
        )
        mail.start()
        servers.callback(mail.stop)
        till = [programs.till, "serve", "--port", str(till_port), "--sources", str(CORPUS)]
        servers.enter_context(running(till, environment, folder))
        assert post(f"http://{HOST}:{till_port}/research", {"topic": "returns"})[0] == 200
        servers.enter_context(running([programs.n8n, "start"], environment, folder))
        check(f"http://{HOST}:{n8n_port}/webhook/till-research", mailbox)


if __name__ == "__main__":
    main()
