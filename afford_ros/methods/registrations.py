"""What the robot has registered, laid over any method's evidence.

A success spreads to things that look much like the object. A failure stays with that one object,
and so does the `confirmed` flag. Colour tells apart the objects that the backbone sees as one kind.
"""

from collections.abc import Collection, Sequence

import numpy as np

from afford_ros.arrays import Bools, Floats, Ints
from afford_ros.methods.base import REJECTED, YES, Evidence, Examples
from afford_ros.methods.similarity import Similarity


class Registrations:
    """Registrations, oldest first.

    `times` is (n,), and names them. The truth of `examples` is YES where a label worked, and
    `failed`, of the same shape, is true where one was refuted. `colours` is (n, bins).
    """

    def __init__(
        self,
        times: Ints,
        examples: Examples,
        failed: Bools,
        colours: Floats,
        similarity: Similarity,
    ) -> None:
        self.examples, self._times, self._similarity = examples, times, similarity
        self._worked, self._failed = examples.truth == YES, failed
        self._appearances = similarity.appearances(examples.features, colours)
        self._standing_by_row: dict[int, tuple[Bools, Bools]] = {}

    def amend(
        self,
        evidence: Evidence,
        features: Floats,
        colours: Floats,
        own: Sequence[Collection[int]],
    ) -> tuple[Evidence, Bools]:
        """Add what has been registered to a method's evidence on q queries.

        `features` is (q, d) and `colours` (q, bins). `own` holds, for each query, the times of
        those known to have been made on that very object. Nothing else spreads to a person.
        Returns the new evidence, and which labels are confirmed, (q, labels).
        """
        similarity, settings, old = (
            self._similarity,
            self._similarity.settings,
            len(evidence.labels),
        )
        labels = tuple(dict.fromkeys(evidence.labels + self.examples.labels))
        column_of = {label: column for column, label in enumerate(labels)}
        columns = np.array([column_of[label] for label in self.examples.labels], int)
        new = ((0, 0), (0, len(labels) - old))
        logits = np.pad(evidence.logits, new, constant_values=REJECTED)
        # The neighbours of an unknown thing say nothing about it, even once it is registered.
        logits[evidence.familiarity < 0] = REJECTED
        angles = np.pad(evidence.angles, new, constant_values=np.pi / 2)
        familiarity, confirmed = evidence.familiarity.copy(), np.zeros(logits.shape, bool)

        queries, registered = similarity.appearances(features, colours), self._appearances
        same = similarity.same_object(queries, registered)
        for query, times in enumerate(own):
            same[query, np.isin(self._times, list(times))] = settings.own_margin
        alike = np.maximum(same, similarity.same_kind(queries, registered))
        margins = np.where(similarity.space.is_person(features)[:, None], same, alike)
        for query in range(len(logits)):
            refuted = np.zeros(len(labels), bool)
            for row in np.flatnonzero(margins[query] > settings.candidate_margin).tolist():
                worked, failed = (columns[flags] for flags in self._standing(row))
                logit = settings.registration_steepness * margins[query, row]
                logits[query, worked] = np.maximum(logits[query, worked], logit)
                familiarity[query] = max(familiarity[query], logit if len(worked) else REJECTED)
                # A label that the bank lacks takes the angle to its nearest registration.
                cosine = queries.directions[query] @ registered.directions[row]
                lacking = worked[worked >= old]
                angles[query, lacking] = np.minimum(
                    angles[query, lacking], np.arccos(np.clip(cosine, 0, 1))
                )
                if same[query, row] >= 0:  # oldest first, so the newest stands
                    confirmed[query, worked], confirmed[query, failed] = True, False
                    refuted[worked], refuted[failed] = False, True
            logits[query, refuted] = REJECTED
        return Evidence(labels, logits, angles, familiarity), confirmed

    def _standing(self, row: int) -> tuple[Bools, Bools]:
        """What worked and what failed, once later failures on the same object have overruled it."""
        if row not in self._standing_by_row:
            worked, failed, appearances = self._worked[row], self._failed, self._appearances
            later = row + 1 + np.flatnonzero(failed[row + 1 :, worked].any(axis=1))
            same = self._similarity.same_object(appearances[[row]], appearances[later])[0] >= 0
            overruled = worked & failed[later[same]].any(axis=0)
            self._standing_by_row[row] = worked & ~overruled, failed[row] | overruled
        return self._standing_by_row[row]
