"""The one place where threads start."""

import threading
from collections.abc import Callable


def start_daemon(job: str, work: Callable[[], object]) -> threading.Thread:
    """A daemon, so that the host can always exit: it does not call `shutdown` on SIGTERM."""
    thread = threading.Thread(target=work, name=f"whisper-tflite-{job}", daemon=True)
    thread.start()
    return thread
