"""Output formats. Each turns a recording's segments into pieces of text, as they come."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..results import Match, Segment, Transcript
from .subtitles import Cue, cues
from .terminal import printable

Format = Callable[[str, Iterable[Segment]], Iterator[str]]


def json_line(**fields: Any) -> str:
    return json.dumps(fields, ensure_ascii=False) + "\n"


def timed_text(item: Any) -> dict[str, Any]:
    return {"text": item.text.strip(), "start": round(item.start, 3), "end": round(item.end, 3)}


def segment_fields(segment: Segment) -> dict[str, Any]:
    words = {"words": [timed_text(word) for word in segment.words]} if segment.words else {}
    confidence = round(segment.confidence, 3)
    judged = {"language": segment.language, "confidence": confidence}
    match = {} if segment.match is Match.NONE else {"match": segment.match}
    return {**timed_text(segment), **judged, **match, **words}


def as_txt(name: str, segments: Iterable[Segment]) -> Iterator[str]:
    return (f"{segment.text}\n" for segment in segments)


def as_labelled_txt(name: str, segments: Iterable[Segment]) -> Iterator[str]:
    return (f"{printable(name)}: {line}" for line in as_txt(name, segments))


def as_jsonl(name: str, segments: Iterable[Segment]) -> Iterator[str]:
    return (json_line(file=printable(name), **segment_fields(segment)) for segment in segments)


def as_json(name: str, segments: Iterable[Segment]) -> Iterator[str]:
    transcript = Transcript(tuple(segments))
    yield json_line(
        file=printable(name),
        text=transcript.text,
        language=transcript.language,
        confidence=round(transcript.confidence, 3),
        segments=[segment_fields(segment) for segment in transcript.segments],
    )


def as_srt(name: str, segments: Iterable[Segment]) -> Iterator[str]:
    for number, cue in enumerate(cues(segments), start=1):
        # SRT has no escapes, so an invisible joiner keeps players from seeing a tag or an arrow.
        text = re.sub(r"[<{]|--(?=>)", "\\g<0>\u2060", "\n".join(cue.lines))
        yield f"{number}\n{_times(cue, ',')}\n{text}\n\n"


def as_vtt(name: str, segments: Iterable[Segment]) -> Iterator[str]:
    yield "WEBVTT\n\n"
    for cue in cues(segments):
        text = html.escape("\n".join(cue.lines), quote=False)
        yield f"{_times(cue, '.')}\n{text}\n\n"


def _times(cue: Cue, decimal_mark: str) -> str:
    def clock(time: float) -> str:
        seconds, milliseconds = divmod(round(time * 1000), 1000)
        minutes, seconds = divmod(seconds, 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}{decimal_mark}{milliseconds:03}"

    return f"{clock(cue.start)} --> {clock(cue.end)}"


FORMATS: dict[str, Format] = {
    "txt": as_txt,
    "json": as_json,
    "jsonl": as_jsonl,
    "srt": as_srt,
    "vtt": as_vtt,
}
SUBTITLES = ("srt", "vtt")
