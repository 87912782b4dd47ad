"""From demonstrations to a playback skill, and trying one skill alone."""
