"""What the shipped segmentation head is trained on. See docs/finding-objects.md."""
