"""What follows the pipeline in a video: ids, steady labels and reuse between frames."""
