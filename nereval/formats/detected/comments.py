"""What the reader of a saved layout should know about the input that it was made from."""

from nereval.model.annotations import Annotations
from nereval.model.arguments import Argument
from nereval.model.problems import listed
from nereval.options.settings import Reading

SAVED = "This layout reads the file as detection did."
"""How a saved layout opens."""
_MOST_KEYS = 20
_ONLY_METADATA = "This could hold annotations, and is unread but for metadata."


def comments_on(detected: Annotations, reading: Reading) -> dict[str, str]:
    """Comments for `toml_text`: what is not read, and the options that no layout stands in for."""
    lines = [f"{SAVED} A path without ? must be there in every item."]
    suspects = [suspect.key for suspect in detected.provenance.suspects]
    if suspects:
        lines.append(f"These keys are unread, and could hold annotations: {listed(suspects, _MOST_KEYS)}.")
        lines.append("Give each a path below or, if it holds nothing to score, list it under ignore.")
    if any(document.meta.get("answer") == "accept" for document in detected.documents):
        lines.append("Every document was accepted. Under a layout, a rejected one counts, with a notice.")
    if detected.unit and not any(document.tags for document in detected.documents):
        lines.append("The unit below holds for every record, whatever a key such as offsets says.")
    if needed := _options_beside(reading):
        lines.append(f"No layout has a key for these options, so keep passing them: {', '.join(needed)}.")
    return {"": "\n".join(lines)} | {f"document.meta.{key}": _ONLY_METADATA for key in suspects}


def _options_beside(reading: Reading) -> list[str]:
    given = {
        "encoding": reading.encoding,
        "scheme": reading.scheme,
        "repair": reading.repair,
        "tag_names": reading.tag_names,
        "map_tag": reading.tag_map,
        "pred_shift": reading.shift,
    }
    return [str(Argument(name)) for name, value in given.items() if value]
