"""How often the gate lets a hand or a person through, with each source left out of it in turn."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from build_starter import fit_probes

from afford_ros.backbones.profile import SHIPPED, Profile
from afford_ros.bank import store
from afford_ros.bank.contents import Bank
from afford_ros.config import DEFAULTS
from afford_ros.methods.fitting import fit_method


def main() -> None:
    with store.reading(store.STARTER) as file:
        starter = file.bank()
    space = Profile.load(SHIPPED, starter.identity).space
    # A picture's first example is the picture itself. Cut-outs repeat other pictures.
    first = {row.source: n for n, row in reversed(list(enumerate(starter.annotations)))}
    humans = [
        name for name, n in first.items() if starter.annotations[n].category in ("hand", "person")
    ]
    sources = {name: starter.annotations[first[name]].credit[:20] for name in humans}
    passed = total = 0
    for source in sorted(set(sources.values())):
        kept = [n for n, row in enumerate(starter.annotations) if sources.get(row.source) != source]
        bank = Bank(
            starter.identity, [starter.annotations[n] for n in kept], starter.features[kept]
        )
        blind = replace(space, probes=fit_probes(bank, space.blanks))
        names = [
            name
            for name in humans
            if sources[name] == source and not Path(name).stem.endswith("cut")
        ]
        method = fit_method(bank.examples(), blind, DEFAULTS)
        evidence = method.weigh(starter.features[[first[name] for name in names]])
        labelled = (evidence.familiarity >= 0) & (evidence.logits >= 0).any(axis=1)
        passed, total = passed + int(np.sum(labelled)), total + len(names)
        print(f"{source}...: {np.sum(labelled)} of {len(names)}")
    print(f"in all: {passed} of {total}")


if __name__ == "__main__":
    main()
