"""Exact nearest neighbours within many groups at once."""

import math

import numpy as np

from afford_ros.arrays import Bools, Floats, Ints

_FAR = -1e30


def nearest(closeness: Floats, count: int) -> Ints:
    """The places of the `count` largest values along the last axis, in no order."""
    if closeness.shape[-1] <= count:
        return np.broadcast_to(np.arange(closeness.shape[-1]), closeness.shape)
    return closeness.argpartition(-count, axis=-1)[..., -count:]


class Groups:
    """Overlapping groups of examples, such as those with each label.

    Examples that are in the same groups are packed into blocks. A group's n closest members lie in
    its n blocks with the closest best member, so only those blocks are searched.
    """

    def __init__(self, member: Bools) -> None:
        """`member` is (examples, groups)."""
        keys = np.ascontiguousarray(np.packbits(np.pad(member, ((0, 0), (0, 1))), axis=1))
        _, kind, sizes = np.unique(
            keys.view(f"V{keys.shape[1]}").ravel(), return_inverse=True, return_counts=True
        )
        size = max(1, min(math.isqrt(len(member)) // 10, len(member) // (2 * len(sizes) + 1)))
        padded = -(-sizes // size) * size
        starts, padded_starts = sizes.cumsum() - sizes, padded.cumsum() - padded
        slots = np.full(padded.sum(), -1)
        slots[np.arange(len(member)) + np.repeat(padded_starts - starts, sizes)] = np.argsort(
            kind, kind="stable"
        )
        self._blocks = slots.reshape(-1, size)
        self._by_slot = np.ascontiguousarray(self._blocks.T)
        # All different, as selection is slow among ties.
        far = _FAR * np.random.default_rng(0).uniform(2, 3, len(self._blocks))
        self._barred = np.where(member[self._blocks[:, 0]].T, 0, far).astype(np.float32)

    def nearest(self, closeness: Floats, count: int) -> Ints:
        """Find each group's closest members, in no order.

        `closeness` is (q, examples); an example at -inf is never chosen. Returns their rows,
        (q, groups, at most count), with -1 in the places that a group can't fill.
        """
        # A block's empty slots hold -1, and so read this last column.
        closeness = np.concatenate(
            [closeness, np.full((len(closeness), 1), -np.inf, closeness.dtype)], axis=1
        )
        best = closeness.take(self._by_slot, axis=1, mode="wrap").max(axis=1)
        blocks = nearest(best[:, None] + self._barred, count)
        query, group = np.indices((*blocks.shape[:2], 1), sparse=True)[:2]
        rows = self._blocks[blocks]
        values = closeness[query[..., None], rows] + self._barred[group, blocks][..., None]
        shape = *blocks.shape[:2], rows.shape[2] * rows.shape[3]
        rows = np.where(values > _FAR, rows, -1).reshape(shape)
        return rows[query, group, nearest(values.reshape(shape), count)]
