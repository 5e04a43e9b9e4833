"""Tells image files from others by their names."""

IMAGE_SUFFIXES = (
    *(".bmp", ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".webp"),
    *(".pgm", ".ppm", ".pnm", ".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx"),
    *(".avif", ".heic", ".heif", ".hif", ".iso", ".iir"),
)


def is_image_name(name: str) -> bool:
    """Hidden files are not images: macOS leaves a `._eye.jpg` of metadata beside `eye.jpg`."""
    return name.lower().endswith(IMAGE_SUFFIXES) and not name.startswith(".")
