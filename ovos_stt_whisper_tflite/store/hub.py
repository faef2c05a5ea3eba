"""Fetches a checkpoint's files from Hugging Face, resuming and checking each."""

import hashlib
import os
import re
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests

from ..compiler.checkpoint import check_json_size
from ..errors import ModelError, ModelNotReadyError
from .catalogue import RemoteFile

STALL_SECONDS = 15.0
BAD_WEIGHTS_PAUSE = 600.0  # seconds; fetching a bad gigabyte every minute helps nobody
LONGEST_RETRY_AFTER = 3600.0
TRUE_VALUES = ("1", "ON", "YES", "TRUE")
PASSING_STATUSES = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class Repository:
    def __init__(self, name: str, revision: str | None) -> None:
        self.name = name
        self.revision = revision or "main"
        self._endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")

    def describe(self, name: str) -> RemoteFile | None:
        """None if there is no such file. The first answer pins the revision for the rest."""
        with self._request("HEAD", name, missing_ok=True) as response:
            if not response.ok:
                return None
            headers = requests.structures.CaseInsensitiveDict(response.headers)
            for redirect in response.history:  # the hub's own word, before its CDN's
                headers.update({k: v for k, v in redirect.headers.items() if k[:2] in ("x-", "X-")})
        if re.fullmatch(r"[0-9a-f]{40}", headers.get("x-repo-commit", "")):
            self.revision = headers["x-repo-commit"]
        size = headers.get("x-linked-size") or headers.get("content-length")
        # Only large files are tagged with their SHA-256.
        tag = headers.get("x-linked-etag") or headers.get("etag", "")
        sha256 = re.search(r"[0-9a-f]{64}", tag) if name.endswith(".safetensors") else None
        check_json_size(name, int(size or 0))
        return RemoteFile(name, int(size) if size else None, sha256[0] if sha256 else None)

    def fetch(self, file: RemoteFile, folder: Path, on_block: Callable[[], None]) -> None:
        """A file gets its own name only once it is whole and checked."""
        target, partial = folder / file.name, folder / f"{file.name}.part"
        if not target.exists():
            partial.touch()
            if file.size is None or partial.stat().st_size < file.size:
                self._append(file, partial, on_block)
            if file.size and partial.stat().st_size < file.size:
                raise ModelNotReadyError(f"the download of {file.name} was cut short")
            if file.size and partial.stat().st_size > file.size:
                partial.unlink()
                raise ModelNotReadyError(f"{file.name} arrived longer than it should be")
            partial.rename(target)
        # Also for a file that an earlier run left: a power cut can spoil it after the rename.
        if file.sha256 and _sha256(target) != file.sha256:
            target.unlink()
            pause = BAD_WEIGHTS_PAUSE if file.name.endswith(".safetensors") else 0.0
            raise ModelNotReadyError(f"{file.name} arrived with the wrong SHA-256", pause)

    def _append(self, file: RemoteFile, partial: Path, on_block: Callable[[], None]) -> None:
        have = partial.stat().st_size if file.size else 0
        with self._request("GET", file.name, start=have) as response:
            resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
            if resumed and _first_byte(response, file) != have:
                partial.unlink()  # so that the next attempt asks for the whole file
                raise ModelNotReadyError(f"the download of {file.name} resumed at the wrong byte")
            with partial.open("ab" if resumed else "wb", buffering=0) as out:
                try:
                    for block in response.iter_content(1 << 16):
                        out.write(block)
                        on_block()
                        check_json_size(file.name, out.tell())
                        if file.size and out.tell() > file.size:
                            return
                except requests.RequestException as error:
                    raise ModelNotReadyError(f"the download of {file.name} broke off") from error

    def _request(
        self, method: str, name: str, start: int = 0, missing_ok: bool = False
    ) -> requests.Response:
        if os.environ.get("HF_HUB_OFFLINE", "").strip().upper() in TRUE_VALUES:
            raise ModelError(
                f"the model {self.name} is not installed, and HF_HUB_OFFLINE forbids the download; "
                "unset it, or copy the bundle from another machine"
            )
        url = f"{self._endpoint}/{self.name}/resolve/{self.revision}/{name}"
        token = _token()
        response = _send(method, url, start, token)
        if token and response.status_code == HTTPStatus.UNAUTHORIZED:
            response.close()  # a login that has expired must not bar a public model
            response = _send(method, url, start, token="")
        host, status = urlsplit(url).hostname, response.status_code
        if response.ok or (missing_ok and status == HTTPStatus.NOT_FOUND):
            return response
        response.close()
        if status in PASSING_STATUSES or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise ModelNotReadyError(f"{host} answered {status}", _pause_asked_for(response))
        raise self.not_found(f"{host} answered {status} for {name}")

    def not_found(self, cause: str) -> ModelError:
        return ModelError(
            f"cannot download the model {self.name} ({cause}); check the name, "
            "and if it is private, run `hf auth login` or set HF_TOKEN"
        )


def _send(method: str, url: str, start: int, token: str) -> requests.Response:
    headers = {"Accept-Encoding": "identity"}
    if start:
        headers["Range"] = f"bytes={start}-"
    if token:
        headers["Authorization"] = f"Bearer {token}"
    try:
        return requests.request(method, url, headers=headers, stream=True, timeout=STALL_SECONDS)
    except requests.RequestException as error:
        host, cause = urlsplit(url).hostname, type(error).__name__
        raise ModelNotReadyError(f"cannot reach {host} ({cause}); check the network") from error


def _token() -> str:
    """From where Hugging Face's own tools keep it."""
    environment = os.environ
    if token := environment.get("HF_TOKEN", "").strip():
        return token
    cache = environment.get("XDG_CACHE_HOME") or "~/.cache"
    home = environment.get("HF_HOME") or f"{cache}/huggingface"
    path = environment.get("HF_TOKEN_PATH") or f"{home}/token"
    try:
        return Path(os.path.expanduser(os.path.expandvars(path))).read_text("ascii").strip()
    except (OSError, UnicodeError):
        return ""


def _first_byte(response: requests.Response, file: RemoteFile) -> int | None:
    """Where a partial reply starts."""
    if stated := re.match(r"bytes (\d+)-", response.headers.get("Content-Range", "")):
        return int(stated[1])
    length = response.headers.get("Content-Length", "")
    return file.size - int(length) if file.size and length.isdigit() else None


def _pause_asked_for(response: requests.Response) -> float:
    """Seconds. The hub's own header reads `"resolvers";r=0;t=55`: requests left, and the reset."""
    pauses = re.findall(r"\br\s*=\s*0\s*;\s*t\s*=\s*(\d+)", response.headers.get("RateLimit", ""))
    pauses += re.findall(r"^\d+$", response.headers.get("Retry-After", ""))
    return min(max(map(float, pauses), default=0.0), LONGEST_RETRY_AFTER)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
