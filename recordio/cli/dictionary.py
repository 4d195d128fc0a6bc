import os

import click

from ..errors import UsageError, printable
from ._common import PLACE, json_option, quiet_option, summarise


@click.group("dictionary")
def command() -> None:
    """Export MeCab dictionaries from vibrato's trained models.

    \b
    Examples:
      recordio dictionary info model.zst
      recordio dictionary export model.zst -o dictionary
    """


@command.command(no_args_is_help=True)
@click.argument("model", type=PLACE)
@click.option(
    "-o", "--output", "folder", metavar="FOLDER", required=True, type=PLACE, help="Where the dictionary goes."
)
@click.option(
    "--user-lexicon",
    "lexicons",
    metavar="CSV",
    type=PLACE,
    multiple=True,
    help="Your own words, for user.csv. Rows with 0,0,0 get ids and a cost from the model. May be repeated.",
)
@click.option(
    "--encoding", metavar="NAME", default="utf-8", show_default=True, help="The user lexicons' encoding."
)
@click.option("--bigram", is_flag=True, help="Also write bigram.left, bigram.right and bigram.cost.")
@click.option("--overwrite", is_flag=True, help="Replace an earlier export in FOLDER. Other files stay.")
@quiet_option
def export(
    model: str,
    folder: str,
    lexicons: tuple[str, ...],
    encoding: str,
    bigram: bool,
    overwrite: bool,
    quiet: bool,
) -> None:
    """Write a dictionary that vibrato and MeCab can compile.

    \b
    Examples:
      recordio dictionary export model.zst -o dictionary --user-lexicon words.csv
    """
    from ..dictionary import DictionaryModel
    from ..dictionary.export import BIGRAM_FILES, DICTIONARY_FILES
    from ..storage import refuse_overlap
    from ..storage.folders import check_output_folder

    if [model, *lexicons].count("-") > 1:
        raise UsageError("only one input can be standard input")
    check_output_folder(folder, overwrite)
    replaced = [os.path.join(folder, name) for name in DICTIONARY_FILES + BIGRAM_FILES]
    refuse_overlap([model, *lexicons], replaced)
    trained = DictionaryModel.read(model)
    for lexicon in lexicons:
        trained.read_user_lexicon(lexicon, encoding=encoding)
    trained.write_dictionary(folder, bigram=bigram, overwrite=overwrite)
    counts = trained.info()
    summary = (
        f"{counts.words:,} words, {counts.user_words:,} user words and "
        f"{counts.right_ids:,} x {counts.left_ids:,} connection ids"
    )
    summarise(f"{folder}: {summary}", quiet)


@command.command(no_args_is_help=True)
@click.argument("model", type=PLACE)
@json_option
def info(model: str, as_json: bool) -> None:
    """Check a model, and say what it holds.

    \b
    Examples:
      recordio dictionary info model.zst
    """
    import json

    from ..dictionary import DictionaryModel

    facts = DictionaryModel.read(model).info()._asdict()
    del facts["user_words"]  # a model file has none
    if as_json:
        click.echo(json.dumps(facts))
        return
    for name, value in facts.items():
        click.echo(f"{name.replace('_', ' '):<15}{_readable(value)}")


def _readable(value: int | list[str] | dict[str, int]) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{count:,} {kind}" for kind, count in value.items())
    return printable(" ".join(value)) if isinstance(value, list) else f"{value:,}"
