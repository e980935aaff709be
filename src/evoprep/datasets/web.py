"""Fetching a file, or a wheel, with patience for a poor network and little for none."""

import re
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import TimeoutError as DeadlineError
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter
from requests.utils import get_environ_proxies, select_proxy
from urllib3 import BaseHTTPResponse, Retry
from urllib3.exceptions import ConnectTimeoutError, MaxRetryError, ProtocolError, ReadTimeoutError
from urllib3.util import parse_url

from evoprep.datasets.downloads import DeadHost, Unavailable

Result = TypeVar("Result")

# Multiples of the time allowed for connecting: for silence once connected, and for a whole file.
_READ, _WHOLE = 4, 10
_LONGEST_PAUSE = 30  # seconds that a server may ask us to wait
# pip's last line says only that it found no version. The cause is in a warning before it.
_PIP_CAUSE = re.compile(r"after connection broken by '(.*)': ")
_PIP_HOPELESS = re.compile("ConnectTimeout|NewConnection|NameResolution|ProxyError|SSLError")


class _Retry(Retry):
    def get_retry_after(self, response: BaseHTTPResponse) -> float | None:
        seconds = super().get_retry_after(response)
        if seconds and seconds > _LONGEST_PAUSE:
            raise DeadHost(f"answered {response.status}, and asks to wait {seconds:.0f} seconds")
        return seconds


_RETRY = _Retry(
    total=3,
    connect=1,
    other=0,  # a refused certificate stays refused
    backoff_factor=0.25,
    status_forcelist=[408, 429, 500, 502, 503, 504],
    raise_on_status=False,
)


def fetch_file(url: str, timeout: float) -> bytes:
    """Return a small file's content. ``timeout`` is the seconds allowed for connecting."""
    host = urlsplit(url).netloc.rpartition("@")[2]
    try:
        # A socket's timeouts cover neither the name lookup nor a body that trickles in.
        _within(2 * timeout, lambda: _look_up(url), "could not be looked up in time")
        whole = _WHOLE * timeout
        response = _within(whole, lambda: _get(url, timeout), "did not answer in time")
    except DeadHost as problem:
        raise DeadHost(f"{host} {problem}") from None
    except requests.RequestException as error:
        raise _explained(error, url, host) from None
    if not response.ok:
        raise Unavailable(f"{url} answered {response.status_code} {response.reason}")
    return response.content


def _within(seconds: float, work: Callable[[], Result], otherwise: str) -> Result:
    with ThreadPool(1) as pool:
        try:
            return pool.apply_async(work).get(seconds)
        except DeadlineError:
            raise DeadHost(otherwise) from None


def _look_up(url: str) -> None:
    """Wait for the name server's answer, whatever it is. Behind a proxy, ask for the proxy."""
    with suppress(OSError, ValueError):
        first_hop = select_proxy(url, get_environ_proxies(url)) or url
        socket.getaddrinfo(parse_url(first_hop).host, None)


def _get(url: str, timeout: float) -> requests.Response:
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
        # The adapter's retries end with the headers, but a body can break off too.
        retry = _RETRY
        while True:
            response = session.get(url, timeout=(timeout, _READ * timeout), stream=True)
            try:
                response.content  # noqa: B018 (reads the body)
                return response
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError) as error:
                try:
                    retry = retry.increment("GET", url, error=ProtocolError(error))
                except MaxRetryError:
                    raise error from None
                retry.sleep()


def _first_cause(error: BaseException) -> BaseException:
    wrapped = [part for part in (error.__cause__, *error.args) if isinstance(part, BaseException)]
    return _first_cause(wrapped[0]) if wrapped else error


def _explained(error: requests.RequestException, url: str, host: str) -> Unavailable:
    cause = _first_cause(error)
    detail = getattr(cause, "verify_message", None) or getattr(cause, "strerror", None) or cause
    if isinstance(error, requests.exceptions.SSLError):
        what = "certificate was refused" if hasattr(cause, "verify_message") else "TLS failed"
        return DeadHost(f"{host}'s {what} ({detail})")
    if isinstance(error, requests.exceptions.ProxyError):
        return DeadHost(f"the proxy did not connect to {host} ({detail})")
    if isinstance(cause, socket.gaierror):
        return DeadHost(f"{host} could not be looked up ({detail})")
    if isinstance(getattr(error.args[0], "reason", None), ConnectTimeoutError):
        return DeadHost(f"{host} could not be reached ({detail})")
    if isinstance(cause, TimeoutError | ReadTimeoutError):
        return DeadHost(f"{host} did not answer in time")
    return Unavailable(f"the download of {url} broke off ({detail})")


def fetch_wheel(requirement: str, timeout: float) -> bytes:
    """Return a wheel from the user's package index, with the user's settings for pip."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", requirement, "--dest", folder]
        command += ["--no-deps", "--only-binary=:all:", "--ignore-requires-python"]
        command += ["--no-input", "--disable-pip-version-check"]
        # pip has one timeout for connecting and reading, so only a second call is patient.
        for retries, seconds in [(1, timeout), (2, _READ * timeout)]:
            patience = [f"--retries={retries}", f"--timeout={seconds}"]
            pip = subprocess.run([*command, *patience], capture_output=True, text=True, check=False)
            if pip.returncode == 0:
                return next(Path(folder).iterdir()).read_bytes()
            causes = _PIP_CAUSE.findall(pip.stderr)
            if causes and all(map(_PIP_HOPELESS.match, causes)):
                break
    cause = causes[-1] if causes else pip.stderr.strip().rpartition("\n")[2]
    raise Unavailable(f"pip could not download {requirement} ({re.sub('<.*?>[:,] ', '', cause)})")
