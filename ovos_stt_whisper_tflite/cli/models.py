"""`whisper-tflite models`"""

from argparse import Namespace

from ..errors import ModelError
from ..pipeline import Pipeline
from ..store.bundle import Bundle
from ..store.catalogue import Source, catalogue, resolve
from ..store.progress import megabytes
from ..store.shelf import Shelf, size_on_disk
from ..store.upgrade import whole_bundle
from .choices import offer_second_model
from .terminal import printable


def run(pipeline: Pipeline, arguments: Namespace) -> int:
    models = pipeline.models
    if arguments.action == "pull":
        for source in list(map(resolve, arguments.names)) or _configured(pipeline):
            print(printable(f"{source.name} is installed in {models.install(source).folder}"))
            if source.credit:
                print(source.credit)
        if not arguments.names:
            offer_second_model(pipeline)
    elif arguments.action == "remove":
        for name in arguments.names:
            _remove(models.shelf, name)
    elif arguments.action == "export":
        from . import export  # brings the compiler

        export.run(models, arguments)
    else:
        _list(models.shelf)
    return 0


def _configured(pipeline: Pipeline) -> list[Source]:
    """An automatic second model is fetched only by its name."""
    return pipeline.models.configured_sources() + pipeline.seconds.named_sources()


def _list(shelf: Shelf) -> None:
    states = {name: f"{megabytes(s.download_size)} to download" for name, s in catalogue().items()}
    for folder in shelf.unfinished():
        states[folder.name] = f"partly downloaded, {megabytes(size_on_disk(folder))}"
    for bundle in shelf.bundles():
        state = "installed" if whole_bundle(bundle.folder) else "damaged"
        states[_listed_name(bundle)] = f"{state}, {megabytes(bundle.size)}"
    width = max(map(len, states))
    print(printable(f"Models in {shelf.folder}"))
    for name, state in states.items():
        print(printable(f"  {name:<{width}}  {state}"))


def _listed_name(bundle: Bundle) -> str:
    """A copy, such as a backup, goes by its folder's name and not by its model's."""
    try:
        is_in_its_place = resolve(bundle.name).slug == bundle.folder.name
    except ModelError:  # a model that only a later release knows
        is_in_its_place = False
    return bundle.name if is_in_its_place else bundle.folder.name


def _remove(shelf: Shelf, name: str) -> None:
    folders = [*shelf.unfinished(), *(bundle.folder for bundle in shelf.bundles())]
    slug = name if name in (folder.name for folder in folders) else resolve(name).slug
    if not shelf.holds(slug):
        raise ModelError(f"{name} is not installed; see `whisper-tflite models list`")
    print(printable(f"removed {name}, freeing {megabytes(shelf.remove(slug))}"))
