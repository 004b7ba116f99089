"""The contenders' generators. Each takes lists of token ids, and returns lists of token ids."""

import torch
from torch.nn.utils.rnn import pad_sequence


def by_length(generate, batch):
    """Every contender gets its input sorted, so that its batches hold little padding."""

    def run(sources):
        order = sorted(range(len(sources)), key=lambda index: len(sources[index]))
        outputs = []
        for first in range(0, len(order), batch):
            outputs += generate([sources[index] for index in order[first : first + batch]])
        return [output for _, output in sorted(zip(order, outputs, strict=True))]

    return run


def with_transformers(model, batch, **options):
    @torch.inference_mode()
    def generate(sources):
        tokens = pad_sequence([torch.tensor(source) for source in sources], batch_first=True).to(model.device)
        return model.generate(tokens, attention_mask=tokens != 0, **options).tolist()

    return by_length(generate, batch)


def with_ctranslate2(translator, pieces, batch, **options):
    ids = {piece: token for token, piece in enumerate(pieces)}

    def generate(sources):  # It sorts by length itself.
        spelt = [[pieces[token] for token in source] for source in sources]
        results = translator.translate_batch(spelt, max_batch_size=batch, **options)
        return [[ids.get(piece, 0) for piece in result.hypotheses[0]] for result in results]

    return generate


def with_wiredesk(generator, beams=1, batch=None):
    from workers.engine.contract import Source

    def generate(sources):
        return [hypotheses[0] for hypotheses in generator.generate([Source(source) for source in sources], beams)]

    return by_length(generate, batch or generator.batch_rows // beams)
