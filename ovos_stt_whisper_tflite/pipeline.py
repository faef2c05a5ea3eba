"""Puts settings, models and vocabulary together, for the library, plugins and command line."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from .arrays import Floats, samples_in
from .bias.term_files import read_terms
from .bias.vocabulary import Vocabulary
from .errors import LanguageError
from .forks import PerProcess
from .languages import Language, distinct
from .reader import Reader
from .results import Segment
from .settings import Settings
from .store import plan
from .store.models import Models, Patience
from .store.progress import Progress
from .streaming.segmenter import first_speech
from .streaming.transcription import Transcription

DETECTION_SAMPLES = samples_in(12)  # of speech; enough to tell a language
WAIT = Patience()


class Pipeline:
    """Any thread may call any method."""

    def __init__(
        self, settings: Settings, on_progress: Callable[[Progress], None] | None = None
    ) -> None:
        self.settings = settings
        # Read on first need. Replace it at any time: a reader keeps the one it was made with.
        self.vocabulary: Vocabulary | None = None
        self._models = PerProcess(lambda: Models(settings, on_progress))

    @property
    def models(self) -> Models:
        return self._models.get()

    def reader(
        self, languages: tuple[Language, ...], patience: Patience = WAIT, live: bool = False
    ) -> Reader:
        """Installs and loads what it needs."""
        vocabulary = self._load_vocabulary()  # first, so that a bad file costs no download
        model = self.models.load(languages, patience)
        known = plan.known_languages(model.bundle, languages)
        specialists = {
            language: self.models.load((language,), patience).thread
            for language in plan.with_own_model(self.settings, languages)
        }
        return Reader(self.settings, vocabulary, known, model.thread, specialists, live)

    def is_loaded(self, languages: tuple[Language, ...]) -> bool:
        """Whether `reader` would return at once, if a stand-in may answer."""
        needs = [languages, *((own,) for own in plan.with_own_model(self.settings, languages))]
        return self.vocabulary is not None and all(map(self.models.is_loaded, needs))

    def segments(
        self,
        blocks: Iterable[Floats],
        lang: str | None = None,
        patience: Patience = WAIT,
        words: bool = False,
    ) -> Iterator[Segment]:
        reader = self.reader(self.settings.candidates(lang), patience)
        return Transcription(reader, words=words).run(blocks)

    def identify(
        self,
        blocks: Iterable[Floats],
        among: Iterable[str] | None,
        patience: Patience = WAIT,
        live: bool = False,
    ) -> tuple[str, float]:
        languages = self._among(among)
        speech = first_speech(blocks, DETECTION_SAMPLES)
        if not len(speech):
            return languages[0].tag, 0.0
        model = self.models.load(languages, patience)
        known = plan.known_languages(model.bundle, languages)
        reader = Reader(self.settings, Vocabulary.of(()), known, model.thread, {}, live)
        language, probability = reader.identify(speech).result()
        return language.tag, probability

    def close(self) -> None:
        if models := self._models.existing():
            models.close()

    def _load_vocabulary(self) -> Vocabulary:
        if self.vocabulary is None:
            terms = read_terms(self.settings.vocabulary, self.settings.vocabulary_files)
            self.vocabulary = Vocabulary.of(terms)
        return self.vocabulary

    def _among(self, tags: Iterable[str] | None) -> tuple[Language, ...]:
        tags = [tags] if isinstance(tags, str) else sorted(tags or ())
        if not tags:
            return self.settings.candidates("auto")
        known = []
        for tag in tags:
            with suppress(LanguageError):  # a host may offer every language that it has
                known.append(self.settings.language(tag, as_a_guess=True))
        known.sort(key=lambda language: language not in self.settings.household)
        return distinct(known or [self.settings.language(tags[0])])
