import mmap
import re
import shutil
from pathlib import Path

from ovos_stt_whisper_tflite.audio.vad import FEATURES_PATH
from ovos_stt_whisper_tflite.runtime import LoadedGraph


def resident_shares(path):
    """Of each of this process's mappings of the file, least first."""
    pattern = re.escape(str(path)) + r"\nSize: +(\d+).*?Rss: +(\d+)"
    found = re.findall(pattern, Path("/proc/self/smaps").read_text(), re.DOTALL)
    return sorted(int(resident) / int(size) for size, resident in found)


def test_a_graph_gives_back_its_own_file_pages_and_touches_no_other_mapping(tmp_path):
    """Another thread's mapping can become heap at any moment, and to release that is to wipe it."""
    path = Path(shutil.copy(FEATURES_PATH, tmp_path))
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as other:
        other.read()
        graph = LoadedGraph(path)
        own, others = resident_shares(path)
        del graph
    assert own < 0.5
    assert others == 1
