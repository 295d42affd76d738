"""Writing COCO files."""

import json


def write_coco(path, annotations, name="a.png", size=(6, 8), encoding="utf-8"):
    """`annotations` are pairs of a category and a segmentation."""
    coco = {
        "images": [{"id": 1, "file_name": name, "height": size[0], "width": size[1]}],
        "categories": [{"id": n, "name": name} for n, (name, _) in enumerate(annotations)],
        "annotations": [
            {"id": n, "image_id": 1, "category_id": n, "segmentation": segmentation}
            for n, (_, segmentation) in enumerate(annotations)
        ],
    }
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(coco), encoding)
    return path
