"""Skills laid out on disk, and a record of what a watcher teaches."""


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def install_skill(site, skill, files, groups=("opm.skill",), module=None):
    """As pip would. Unless `files` has another, its module fails on import."""
    package = skill.replace("-", "_").replace(".", "_")
    entries = "".join(f"[{group}]\n{skill} = {module or package}:Skill\n" for group in groups)
    metadata = {"METADATA": f"Name: {package}\nVersion: 1\n", "entry_points.txt": entries}
    write_files(site / f"{package}-1.dist-info", metadata)
    write_files(site / package, {"__init__.py": "raise SystemExit('imported')", **files})
    return site / package


def logged(caplog):
    """Our own lines. Once a plugin has been made, the assistant's log repeats each."""
    ours = (line for line in caplog.records if line.name.startswith("ovos_stt_whisper_tflite"))
    return [line.getMessage() for line in ours]


class Pupil:
    def __init__(self):
        self.taught, self.awaited = [], []

    @property
    def callbacks(self):
        return self.taught.append, self.awaited.append

    def lesson(self, source, code="en"):
        latest = self.taught[-1] if self.taught else []
        return next((each for each in latest if (each.source, each.code) == (source, code)), None)

    def templates(self, source, code="en"):
        return set(getattr(self.lesson(source, code), "templates", ()))

    def keywords(self, source, code="en"):
        return set(getattr(self.lesson(source, code), "keywords", ()))

    def answers(self):
        latest = self.awaited[-1] if self.awaited else []
        return {answer for lesson in latest for answer in lesson.templates}
