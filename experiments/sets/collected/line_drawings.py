"""Whether a set's machine side can stand beside drawings that were made with a pen."""

from agp_core.drawings import Drawing
from agp_core.drawings.ink import read_drawing
from agp_core.drawings.lines import why_not_lines
from agp_core.errors import InputError
from agp_core.files.images import open_image
from experiments.models import Picture, QuestionSet


def check_line_drawings(stored: QuestionSet) -> None:
    """Refuse a set at the first machine picture that the renderer could not redraw."""
    pictures = Picture.objects.filter(source__in=stored.model_sources())
    rows = pictures.values_list("question__name", "source__name", "index", "png")
    in_order = rows.order_by("question__position", "source_id", "index")
    for question, model, index, png in in_order.iterator(50):
        read_line_drawing(bytes(png), picture_name(stored, question, model, index))


def picture_name(stored: QuestionSet, question: str, model: str, index: int) -> str:
    return f"The set “{stored}”, {question}, {model} picture {index + 1}"


def read_line_drawing(png: bytes, name: str) -> Drawing:
    """The ink of a picture, unless drawing it again as lines would make another picture of it."""
    ink = read_drawing(png, name)
    if not (cause := why_not_lines(open_image(png, name), ink)):
        return ink
    raise InputError(
        f"{name}: not a line drawing, since {cause}. People draw with a pen here, and both sides "
        "are redrawn as lines, so the machine's side must be ink on plain paper."
    )
