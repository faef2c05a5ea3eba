"""Remakes reference.npz: what `transformers` computes for one clip with whisper-tiny.

python -m tests.data.make_reference
"""

import numpy as np
import torch
from transformers import WhisperForConditionalGeneration, WhisperProcessor

from tests.support import speech

NAME, REVISION = "openai/whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"


def main():
    model = WhisperForConditionalGeneration.from_pretrained(
        NAME, revision=REVISION, attn_implementation="eager"
    )
    processor = WhisperProcessor.from_pretrained(NAME, revision=REVISION)
    audio, options = speech.clip("austen-2"), {"sampling_rate": 16_000, "return_tensors": "pt"}
    inputs = processor(audio, return_attention_mask=True, **options)
    wide = type(processor.feature_extractor)(feature_size=128)(audio, **options)
    with torch.no_grad():
        generated = model.generate(**inputs, language="en", return_token_timestamps=True)
        prompt = [50258, 50259, 50359, 50363]  # start, English, transcribe, no timestamps
        tokens = torch.cat([torch.tensor([prompt]), generated["sequences"]], dim=1)
        output = model(inputs.input_features, decoder_input_ids=tokens)
        last = model.model.decoder.layers[-1].encoder_attn
        values = last.v_proj(output.encoder_last_hidden_state)[0, ::25]
    logits, best = output.logits[0].topk(32)
    np.savez_compressed(
        speech.DATA / "reference.npz",
        mel_80=inputs.input_features[0, :, :320:4].T,
        mel_128=wide.input_features[0, :, :320:4].T,
        audio_values=values.half(),
        tokens=tokens[0],
        best_tokens=best,
        best_logits=logits,
        token_ends=generated["token_timestamps"][0],
    )


if __name__ == "__main__":
    main()
