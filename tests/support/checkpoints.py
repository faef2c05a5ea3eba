"""A Whisper of toy size and seeded weights, for tests of the store that need many installs."""

import json

import numpy as np

from ovos_stt_whisper_tflite.languages import NAMES

WIDTH = 32


def toy_weights(mel_bins=80, seed=0):
    shapes = {
        "encoder.conv1": (WIDTH, mel_bins, 3),
        "encoder.conv2": (WIDTH, WIDTH, 3),
        "encoder.layer_norm": (WIDTH,),
        "decoder.layer_norm": (WIDTH,),
    }
    for side, attentions in ("encoder", ["self_attn"]), ("decoder", ["self_attn", "encoder_attn"]):
        block = f"{side}.layers.0"
        shapes |= {f"{block}.fc1": (2 * WIDTH, WIDTH), f"{block}.fc2": (WIDTH, 2 * WIDTH)}
        shapes |= {f"{block}.{name}_layer_norm": (WIDTH,) for name in [*attentions, "final"]}
        for name in attentions:
            shapes |= {f"{block}.{name}.{p}_proj": (WIDTH, WIDTH) for p in ("q", "k", "v", "out")}
    tensors = {f"{name}.weight": shape for name, shape in shapes.items()}
    tensors |= {f"{name}.bias": shape[:1] for name, shape in shapes.items() if "k_proj" not in name}
    tensors["encoder.embed_positions.weight"] = (1500, WIDTH)
    tensors["decoder.embed_positions.weight"] = (448, WIDTH)
    tensors["decoder.embed_tokens.weight"] = (400, WIDTH)
    # Multiples of 1/64 are exact in every stored type.
    random = np.random.RandomState(seed)
    return {f"model.{n}": random.randint(-16, 17, s).astype("<f4") / 64 for n, s in tensors.items()}


def safetensors(tensors, dtype="F32"):
    encode = {
        "F32": lambda values: values,
        "F16": lambda values: values.astype("<f2"),
        "BF16": lambda values: (values.view("<u4") >> 16).astype("<u2"),
    }[dtype]
    header, body = {}, b""
    for name, values in tensors.items():
        data = encode(values).tobytes()
        offsets = [len(body), len(body) + len(data)]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": offsets}
        body += data
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + body


def toy_files(dtype="F32", shards=1, mel_bins=80, seed=0, **config):
    letters = ["Ġ", *map(chr, range(0x21, 0x7F))]
    controls = ["endoftext", "startoftranscript", *NAMES, "translate", "transcribe"]
    controls += ["nospeech", "notimestamps"]
    config = {
        "model_type": "whisper",
        "num_mel_bins": mel_bins,
        "d_model": WIDTH,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "encoder_attention_heads": 2,
        "decoder_attention_heads": 2,
        "max_target_positions": 448,
        **config,
    }
    documents = {
        "config.json": config,
        "vocab.json": {letter: n for n, letter in enumerate(letters)},
        "added_tokens.json": {f"<|{name}|>": n for n, name in enumerate(controls, len(letters))},
    }
    tensors, files = list(toy_weights(mel_bins, seed).items()), {}
    for n in range(shards):
        name = f"model-{n}.safetensors" if shards > 1 else "model.safetensors"
        files[name] = safetensors(dict(tensors[n::shards]), dtype)
    if shards > 1:
        index = {name: f"model-{n % shards}.safetensors" for n, (name, _) in enumerate(tensors)}
        documents["model.safetensors.index.json"] = {"weight_map": index}
    return files | {name: json.dumps(document).encode() for name, document in documents.items()}


def save(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
    return folder
