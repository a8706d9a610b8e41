"""Regenerates properties.tsv from an unpacked kif-lib package.

Usage: python cache/make_properties.py kif_lib/vocabulary/wd/property.py > cache/properties.tsv
"""

import ast
import re
import sys
from pathlib import Path

DEFINITION = re.compile(
    r"= Property\(IRI\('http://www\.wikidata\.org/entity/P(\d+)'\), ([A-Za-z]+)_?Datatype\(\)\)"
    r"\.register\(labels=\[Text\((.+?), 'en'\)"
)


def main() -> None:
    found = DEFINITION.findall(Path(sys.argv[1]).read_text(encoding="utf-8"))
    for number, datatype, label in sorted(found, key=lambda row: int(row[0])):
        print(f"P{number}", datatype, " ".join(ast.literal_eval(label).split()), sep="\t")


if __name__ == "__main__":
    main()
