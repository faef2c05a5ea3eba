"""`whisper-tflite models`"""

from argparse import Namespace

from ..errors import ModelError
from ..recognizer import Recognizer
from ..store.catalogue import catalogue, resolve
from ..store.progress import megabytes
from ..store.shelf import Shelf, is_bundle_folder, size_on_disk
from .terminal import printable


def run(recognizer: Recognizer, arguments: Namespace) -> int:
    models = recognizer.models
    if arguments.action == "pull":
        for source in list(map(resolve, arguments.names)) or models.configured_sources():
            print(printable(f"{source.name} is installed in {models.install(source).folder}"))
    elif arguments.action == "remove":
        for name in arguments.names:
            _remove(models.shelf, name)
    else:
        _list(models.shelf)
    return 0


def _list(shelf: Shelf) -> None:
    states = {name: f"{megabytes(s.download_size)} to download" for name, s in catalogue().items()}
    for folder in shelf.unfinished():
        states[folder.name] = f"partly downloaded, {megabytes(size_on_disk(folder))}"
    for bundle in shelf.bundles():
        state = "installed" if bundle.is_intact() else "damaged"
        states[bundle.name] = f"{state}, {megabytes(bundle.size)}"
    width = max(map(len, states))
    print(printable(f"Models in {shelf.folder}"))
    for name, state in states.items():
        print(printable(f"  {name:<{width}}  {state}"))


def _remove(shelf: Shelf, name: str) -> None:
    slugs = {folder.name: folder.name for folder in shelf.unfinished()}
    slugs.update({bundle.name: bundle.folder.name for bundle in shelf.bundles()})
    slug = slugs.get(name) or resolve(name).slug
    if not is_bundle_folder(shelf.folder / slug) and slug not in slugs:
        raise ModelError(f"{name} is not installed; see `whisper-tflite models list`")
    print(printable(f"removed {name}, freeing {megabytes(shelf.remove(slug))}"))
