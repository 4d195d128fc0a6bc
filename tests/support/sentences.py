"""CoNLL-U for tests: short rows by hand, and any valid corpus by hypothesis."""

import io

from hypothesis import strategies as st

import recordio


def row(number, form="w", head="0", **cells):
    values = [cells.get(name, "_") for name in ("lemma", "upos", "xpos", "feats")]
    return (
        "\t".join(
            [str(number), form, *values, head, *(cells.get(name, "_") for name in ("label", "deps", "misc"))]
        )
        + "\n"
    )


def read(text, format="conllu", **options):
    return list(
        recordio.TextReader(io.BytesIO(text.encode() if isinstance(text, str) else text), format, **options)
    )


def written(*sentences, format="conllu", **options):
    out = io.BytesIO()
    with recordio.TextWriter(out, format, **options) as writer:
        for sentence in sentences:
            writer.write(sentence)
    return out.getvalue().decode()


_letters = st.one_of(
    st.sampled_from("ab_ #=|é語\u00a0\u0085\u2028\U0001f600"),
    st.characters(codec="utf-8", exclude_characters="\t\n\r"),
)
cells = st.one_of(
    st.just("_"), st.text(_letters, min_size=1, max_size=6), st.text("xy", min_size=30, max_size=200)
)


@st.composite
def conllu_sentences(draw):
    count = draw(st.integers(1, 12))
    prefixes = st.sampled_from(["#", "# ", "# text = ", "# text =", "#text=", "# sent_id = ", "# text_en = "])
    lines = [draw(prefixes) + draw(cells) + "\n" for _ in range(draw(st.integers(0, 3)))]
    heads = st.one_of(st.just("_"), st.integers(0, count).map(str))

    def any_row(number):
        names = draw(st.sets(st.sampled_from(["lemma", "upos", "xpos", "feats", "label", "deps", "misc"])))
        return row(number, draw(cells), draw(heads), **{name: draw(cells) for name in sorted(names)})

    covered = 0
    for word in range(count + 1):
        lines += [any_row(f"{word}.{node + 1}") for node in range(draw(st.sampled_from([0, 0, 0, 1, 2])))]
        if covered <= word < count - 1 and draw(st.booleans()):
            covered = draw(st.integers(word + 2, count))
            lines.append(any_row(f"{word + 1}-{covered}"))
        if word < count:
            lines.append(any_row(word + 1))
    return "".join(lines) + "\n"


conllu_corpora = st.lists(conllu_sentences(), max_size=3).map("".join)
