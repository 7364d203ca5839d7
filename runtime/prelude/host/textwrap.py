"""`textwrap`, as far as generating source needs it."""


def dedent(text):
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line]
    common = min(margins, key=len, default="")
    while not all(margin.startswith(common) for margin in margins):
        common = common[:-1]
    return "\n".join(line[len(common) :] for line in lines)


def indent(text, prefix):
    return "\n".join(prefix + line if line.strip() else line for line in text.split("\n"))
