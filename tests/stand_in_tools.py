"""python stand_in_tools.py TOOL ARGUMENTS: finds, pairs and names files as OSIRIS and USIT do.

It fails where they do, but processes no picture. Each output holds the stem of the image that it came from.
"""

import re
import sys
from itertools import product
from pathlib import Path


def osiris(configuration):
    options = dict(line.split(" = ") for line in Path(configuration).read_text().splitlines())

    def process(name):
        stem = Path(name).stem
        if "Process encoding" in options:
            Path(options["Load original images"] + name).stat()
            Path(f"{options['Load parameters']}{stem}_para.txt").stat()
            Path(f"{options['Load masks']}{stem}_mask.bmp").stat()
            Path(f"{options['Save normalized masks']}{stem}_mano.bmp").write_text(stem)
            Path(f"{options['Save iris codes']}{stem}_code.bmp").write_text(stem)
        else:
            Path(f"{options['Load normalized masks']}{stem}_mano.bmp").stat()
            Path(f"{options['Load iris codes']}{stem}_code.bmp").stat()
        return stem

    names, scores = iter(Path(options["List of images"]).read_text().split()), []
    for name in names:
        try:
            stem = process(name)
            if "Process matching" in options and (partner := next(names, None)):
                scores.append(f"{stem} {process(partner)}\n")
        except FileNotFoundError as error:  # it goes on with the next name, even in the middle of a pair
            print(error)
    if "Process matching" in options:
        Path(options["Save matching scores"]).write_text("".join(scores))


def usit(tool, *arguments):
    options = {}
    for argument in arguments:
        if re.match(r"-\D", argument):
            values = options[argument] = []
        else:
            values.append(argument)
    if tool == "manuseg":
        for name in options["-i"] + options["-c"]:
            Path(name).stat()
        for name in options["-o"] + options["-m"]:
            Path(name).write_text(Path(options["-i"][0]).stem)
    elif tool == "lg":
        for stem in stems(options["-i"][0]):
            Path(options["-m"][0].replace("?1", stem)).stat()
            for name in (options["-o"][0], options["-m"][1]):
                Path(name.replace("?1", stem)).write_text(stem)
    else:
        pairs = product(*map(stems, options["-i"]))
        masks = (zip(options["-m"], pair, strict=True) for pair in pairs)
        lines = (
            " ".join(Path(name.replace("?1", stem)).read_text() for name, stem in pair) for pair in masks
        )
        Path(options["-o"][0]).write_text("\n".join(lines))


def stems(pattern):
    """What the star stands for in each file that matches."""
    before, after = pattern.split("*")
    return sorted(str(path).removeprefix(before).removesuffix(after) for path in Path().glob(pattern))


if __name__ == "__main__":
    osiris(*sys.argv[2:]) if sys.argv[1] == "osiris" else usit(*sys.argv[1:])
