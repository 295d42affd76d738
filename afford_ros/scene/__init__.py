"""Where the objects are, in the picture and in space."""
