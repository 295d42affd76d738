"""Training the segmentation head."""
