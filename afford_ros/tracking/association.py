"""Which known object each region of a new keyframe is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from afford_ros.arrays import Box, Floats, Pixels, unit
from afford_ros.descriptions import Description, stacked
from afford_ros.kinds import OBJECT
from afford_ros.labeler import Labeler, Result
from afford_ros.scene.boxes import iou, match
from afford_ros.scene.frame import Frame
from afford_ros.scene.region import Region
from afford_ros.tracking import changes
from afford_ros.tracking.bodies import continued_bodies
from afford_ros.tracking.motion import Motion, Pyramid, move_region
from afford_ros.tracking.tracks import Keyframe, Track


class Association:
    """The tracks of the `last` keyframe, brought to a new frame."""

    def __init__(
        self, labeler: Labeler, frame: Frame, pyramid: Pyramid, time: float, last: Keyframe | None
    ) -> None:
        self._settings, self._similarity = labeler.settings, labeler.similarity
        self._frame, self._pyramid, self._time = frame, pyramid, time
        self._known = self._predicted(last) if last else []
        self._bodies = last.bodies if last else {}
        self._unchanged: dict[int, Track] = {}

    def reusable(self, regions: Sequence[Region]) -> dict[int, Description]:
        """The descriptions of the regions that are known objects and have not changed."""
        overlap = iou([region.box for region in regions], [old.whole.box for old in self._known])
        self._unchanged = {
            row: self._known[column]
            for row, column in match(overlap, self._settings.tracking.reuse_overlap)
            if self._is_unchanged(self._known[column], regions[row])
        }
        return {row: old.description for row, old in self._unchanged.items()}

    def keyframe(self, result: Result, ids: Iterator[int]) -> Keyframe:
        """Give each object of the pipeline's result its track, or a new one with the next id."""
        time, regions = self._time, result.regions
        tracks = {
            row: replace(old, region=regions[row], whole=regions[row], seen_at=time, continues=True)
            for row, old in self._unchanged.items()
        }
        rows = [row for row in range(len(regions)) if row not in tracks]
        new = [self._new_track(regions[row], result.descriptions[row]) for row in rows]
        continued = self._continued(new, self._unclaimed(tracks))
        for index, row in enumerate(rows):
            tracks[row] = continued.get(index) or replace(new[index], id=next(ids))
        return Keyframe(
            result=result,
            pyramid=self._pyramid,
            time=time,
            tracks=[tracks[row] for row in range(len(regions))],
            bodies=continued_bodies(result.bodies, self._bodies, ids, self._settings.tracking),
            lost=self._unclaimed(tracks)[: self._settings.tracking.max_lost],
            embedded=len(rows),
        )

    def _predicted(self, last: Keyframe) -> list[Track]:
        """The last keyframe's tracks with their boxes moved by the camera, latest seen first."""
        timeout = self._settings.track_timeout
        known = [*last.tracks, *(old for old in last.lost if self._time - old.seen_at <= timeout)]
        if all(old.whole.box == self._frame.box for old in known):
            return known
        motion = Motion(last.pyramid, self._pyramid, [], self._settings.motion)
        return [
            replace(old, whole=replace(old.whole, box=motion.predict(old.whole.box)))
            for old in known
        ]

    def _new_track(self, region: Region, description: Description) -> Track:
        return Track(
            id=0,
            region=region,
            whole=region,
            description=description,
            thumbnail=self._thumbnail(region.box),
            embedded_at=self._time,
            seen_at=self._time,
        )

    def _unclaimed(self, tracks: dict[int, Track]) -> list[Track]:
        taken = {track.id for track in tracks.values()}
        return [old for old in self._known if old.id not in taken]

    def _continued(self, new: Sequence[Track], known: Sequence[Track]) -> dict[int, Track]:
        """For those of `new` that are known objects, the continued track."""
        if not new or not known:
            return {}
        settings, similarity = self._settings.tracking, self._similarity
        features, colours = stacked([track.description for track in new])
        now = similarity.appearances(features, colours)
        before = similarity.appearances(*stacked([track.description for track in known]))
        margins, cosines = similarity.same_object(now, before), now.directions @ before.directions.T
        overlap = iou([track.whole.box for track in new], [track.whole.box for track in known])
        # The further from where it was expected, the more alike an object must look.
        plausible = margins >= settings.distant_margin * (1 - overlap)
        # The hand that hides an object must not inherit its labels.
        is_object = np.array([track.description.kind == OBJECT for track in new])
        occluded = (is_object & ~similarity.space.is_person(features))[:, None] & (
            (overlap > settings.occluded_overlap) & (margins > settings.occluded_margin)
        )
        for row, column in np.argwhere(occluded):
            occluded[row, column] = self._is_part_of(new[row].region.box, known[column])
        scores = 1 + margins + settings.nearness_weight * _nearness(new, known)

        continued = {}
        for row, column in match(np.where(plausible | occluded, scores, -1), 0):
            track, old = new[row], known[column]
            if occluded[row, column]:
                # Half an object would get the wrong labels, so the last whole view stands.
                track = replace(old, region=track.region, seen_at=track.seen_at, continues=True)
            elif self._is_next_view(old, track, cosines[row, column]):
                blended = _blend(old.description, track.description)
                track = replace(track, description=blended, continues=True)
            continued[row] = replace(track, id=old.id)
        return continued

    def _is_unchanged(self, old: Track, region: Region) -> bool:
        if self._time - old.embedded_at >= self._settings.refresh_interval:
            return False
        now, settings = self._thumbnail(region.box), self._settings.motion
        if region.box == self._frame.box:  # the object may be a small part of it
            return changes.is_same_picture(old.thumbnail, now, settings)
        return changes.is_unchanged(old.thumbnail, now, region, settings)

    def _is_part_of(self, box: Box, old: Track) -> bool:
        """Whether `box` is what something in front has left of a known object, unchanged."""
        settings, motion = self._settings.tracking, self._settings.motion
        area, whole_area = box[2] * box[3], old.whole.box[2] * old.whole.box[3]
        overlap = iou([box], [old.whole.box])[0, 0]
        inside = overlap * (area + whole_area) / (1 + overlap) / area
        if area > settings.occluded_area * whole_area or inside < settings.occluded_inside:
            return False
        whole = move_region(old.whole, np.zeros(2), self._frame.box)
        if whole is None or whole.box != old.whole.box:
            return False
        cells = changes.differences(old.thumbnail, self._thumbnail(whole.box))
        cells = cells[changes.thumbnail_mask(whole, motion)]
        return bool(
            len(cells)
            and (cells < motion.noise).mean() > settings.occluded_same
            and (cells > motion.change).mean() > settings.occluded_changed
        )

    def _is_next_view(self, old: Track, new: Track, cosine: float) -> bool:
        """Whether one view is the next of a video, and not a cut to another picture."""
        settings, thresholds = self._settings.tracking, self._similarity.space.thresholds
        if new.region.box == self._frame.box:
            least, most = thresholds.next_whole_view, settings.next_whole_view_change
        else:
            least, most = thresholds.next_view, settings.next_view_change
        return bool(
            cosine > least
            and changes.changed_cells(old.thumbnail, new.thumbnail, self._settings.motion).mean()
            < most
        )

    def _thumbnail(self, box: Box) -> Pixels:
        return changes.thumbnail(self._frame.rgb, box, self._settings.motion)


def _nearness(new: Sequence[Track], known: Sequence[Track]) -> Floats:
    """1 for boxes with one centre, falling with the distance in box sizes: (new, known)."""
    now, before = (np.array([track.whole.box for track in group], float) for group in (new, known))
    offsets = (now[:, :2] + now[:, 2:] / 2)[:, None] - (before[:, :2] + before[:, 2:] / 2)
    nearness: Floats = 1 / (1 + np.linalg.norm(offsets, axis=2) / before[:, 2:].max(axis=1))
    return nearness


def _blend(old: Description, new: Description) -> Description:
    """Halfway in direction. The length stays, as the paper's methods depend on it."""
    return replace(new, features=unit(old.features + new.features) * np.linalg.norm(new.features))
