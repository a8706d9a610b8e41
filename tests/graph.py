"""Writes a seeded graph in the shape of Wikidata, as N-Triples: `graph.py PEOPLE > graph.nt`.

Beside the people it has small classes that share their properties, so a query that reads more
than its scope shows. It also has whatever engines treat differently.
"""

import json
import random
import sys

WD = "http://www.wikidata.org/"
NAMESPACES = {
    "wd": f"{WD}entity/",
    "s": f"{WD}entity/statement/",
    "v": f"{WD}value/",
    "wdt": f"{WD}prop/direct/",
    "wdno": f"{WD}prop/novalue/",
    "p": f"{WD}prop/",
    "ps": f"{WD}prop/statement/",
    "psv": f"{WD}prop/statement/value/",
    "pq": f"{WD}prop/qualifier/",
    "wikibase": "http://wikiba.se/ontology#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "schema": "http://schema.org/",
    "enwiki": "https://en.wikipedia.org/",
}
PROPERTIES = {
    17: "country",
    18: "image",
    19: "place of birth",
    20: "place of death",
    26: "spouse",
    31: "instance of",
    39: "position held",
    131: "located in",
    170: "creator",
    214: "VIAF ID",
    279: "subclass of",
    569: "date of birth",
    570: "date of death",
    999: "rare property",
    2048: "height",
}
# Each class has a name, and the ids of its subclasses.
CLASSES = {
    5: ("human", range(100, 104)),
    515: ("city", range(200, 230)),
    600: ("painting", range(601, 640)),
    700: ("film", range(0)),
}
NAMES = ["Ada", 'a "quoted" name', "Łódź 中文 🙂", "50% a/b +c", "back\\slash"]
dice = random.Random(1)


def term(name: str) -> str:
    if name.startswith(('"', "_:")):
        return name
    prefix, local = name.split(":", 1)
    return f"<{NAMESPACES[prefix]}{local}>"


def say(*triple: str) -> None:
    sys.stdout.write(" ".join(map(term, triple)) + " .\n")


def text(value: str, language: str = "") -> str:
    return json.dumps(value, ensure_ascii=False) + (f"@{language}" if language else "")


def typed(value: object, datatype: str) -> str:
    return f'"{value}"^^{term(f"xsd:{datatype}")}'


def chance(share: float) -> bool:
    return dice.random() < share


def statement(item: int, prop: int, value: str, rank: str = "Normal") -> str:
    node = f"s:Q{item}-{prop}-{rank}"
    say(f"wd:Q{item}", f"p:P{prop}", node)
    say(node, f"ps:P{prop}", value)
    say(node, "wikibase:rank", f"wikibase:{rank}Rank")
    if rank == "Normal":
        say(node, "rdf:type", "wikibase:BestRank")
        say(f"wd:Q{item}", f"wdt:P{prop}", value)
    return node


def maybe(item: int, prop: int, share: float, value: str) -> bool:
    """States the value for a share of the items, and "no value" or an unknown one for a few."""
    if chance(share):
        say(f"wd:Q{item}", f"wdt:P{prop}", f"_:b{item}p{prop}" if chance(0.01) else value)
        return True
    if chance(0.03):
        say(f"wd:Q{item}", "rdf:type", f"wdno:P{prop}")
    return False


def begin(item: int, root: int) -> None:
    subject, name = f"wd:Q{item}", f"{dice.choice(NAMES)} {item}"
    say(subject, "wdt:P31", f"wd:Q{dice.choice([root] * 20 + [*CLASSES[root][1]])}")
    if chance(0.01):
        say(subject, "wdt:P31", f"_:type{item}")
    for language, share in [("en", 0.8), ("de", 0.3), ("mul", 0.1)]:
        if chance(share):
            say(subject, "rdfs:label", text(f"{name} {language}", language))
    if chance(0.3):
        say(subject, "schema:description", text(CLASSES[root][0], "en"))
    if chance(0.1):
        say(f"enwiki:wiki/{item}", "schema:about", subject)
        say(f"enwiki:wiki/{item}", "schema:isPartOf", "enwiki:")
    maybe(item, 18, 0.7, text(f"{name}.jpg"))


def person(item: int, spouse: int, cities: list[int]) -> None:
    begin(item, 5)
    maybe(item, 17, 0.9, f"wd:Q{dice.randrange(10, 20)}")
    maybe(item, 19, 0.7, f"wd:Q{dice.choice(cities)}")
    maybe(item, 214, 0.5, text(str(item)))
    maybe(item, 999, 0.002, text("rare"))
    maybe(item, 26, 0.8 if min(item, spouse) % 5 == 0 else 0, f"wd:Q{spouse}")
    has_died = maybe(item, 20, 0.3, f"wd:Q{dice.choice(cities)}")
    maybe(item, 570, 0.97 if has_died else 0.1, typed("1990-05-06T00:00:00Z", "dateTime"))
    if chance(0.3):
        precision = dice.choice([7, 9, 11])
        day = "03-04" if precision == 11 else "01-01"
        date = typed(f"{dice.randrange(1850, 1950)}-{day}T00:00:00Z", "dateTime")
        say(statement(item, 569, date), "psv:P569", f"v:{item}")
        say(f"v:{item}", "wikibase:timeValue", date)
        say(f"v:{item}", "wikibase:timePrecision", typed(precision, "integer"))
    if chance(0.1):
        node = statement(
            item, 39, f"wd:Q{dice.randrange(20, 23)}", "Deprecated" if chance(0.1) else "Normal"
        )
        if chance(0.7):
            say(node, "pq:P580", typed("1950-02-03T00:00:00Z", "dateTime"))
        elif chance(0.2):
            say(node, "rdf:type", "wdno:P580")


def schema() -> None:
    for prop, label in PROPERTIES.items():
        say(f"wd:P{prop}", "rdfs:label", text(label, "en"))
        say(f"wd:P{prop}", "wikibase:directClaim", f"wdt:P{prop}")
    say("wd:P214", "wikibase:propertyType", "wikibase:ExternalId")
    say("wd:P20", "p:P2302", "s:P20-1")
    say("s:P20-1", "ps:P2302", "wd:Q21503247")
    say("s:P20-1", "pq:P2306", "wd:P570")
    say("s:P20-1", "wikibase:rank", "wikibase:NormalRank")
    for root, (label, below) in CLASSES.items():
        say(f"wd:Q{root}", "rdfs:label", text(label, "en"))
        say(f"wd:Q{root}", "wdt:P279", "wd:Q1")
        for own in below:
            say(f"wd:Q{own}", "wdt:P279", f"wd:Q{dice.choice([root, *range(below.start, own)])}")
    say("wd:Q601", "wdt:P279", "_:unknown")
    # Neither a property nor a lexeme is an item, whatever its class.
    for entity in ["wd:P999", "wd:L1"]:
        say(entity, "wdt:P31", "wd:Q600")
        say(entity, "wdt:P18", text("other.jpg"))
    say("wd:Q999", "owl:sameAs", "wd:Q600")


def main(size: int) -> None:
    counts = [size, max(size // 10, 60), min(size // 4, 6000), min(size // 2, 20_000)]
    ids = iter(dice.sample(range(1000, 1000 + 3 * sum(counts)), sum(counts)))
    people, cities, paintings, films = ([next(ids) for _ in range(count)] for count in counts)
    schema()
    for place, item in enumerate(people):
        person(item, people[min(place ^ 1, size - 1)], cities)
    for item in cities:
        begin(item, 515)
        maybe(item, 17, 0.95, f"wd:Q{10 + item % 10}")
    for root, works in [(600, paintings), (700, films)]:
        for item in works:
            begin(item, root)
            city = dice.choice(cities)
            is_placed = maybe(item, 131, 0.6, f"wd:Q{city}")
            maybe(item, 17, 0.95 if is_placed else 0.2, f"wd:Q{10 + city % 10}")
            maybe(item, 170, 0.8, f"wd:Q{dice.choice(people)}")
            maybe(item, 2048, 0.5, typed(dice.randrange(1, 400) / 4, "decimal"))


if __name__ == "__main__":
    main(int(sys.argv[1]))
