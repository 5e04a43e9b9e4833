"""The description of one synthetic eye."""

from dataclasses import dataclass
from typing import Literal

Tint = tuple[float, float, float]
GlintPattern = Literal["scattered", "ring"]


@dataclass(frozen=True, kw_only=True)
class Scene:
    """Everything that decides a rendered eye. The defaults give a clean, frontal, near-infrared one.

    Lengths are in iris radii unless they say pixels, angles in radians from +x towards +y, levels
    in grey values (0..255), and strengths run from 0 (absent) to about 1.
    """

    # Frame
    width: int = 640
    height: int = 480
    centre: tuple[float, float] | None = None
    """Of the limbus, in pixels; the middle of the frame if None."""
    iris_radius: float = 110.0
    """In pixels, before foreshortening."""

    # Eyeball
    dilation: float = 0.38
    """Pupil radius over iris radius."""
    pupil_offset: tuple[float, float] = (0.0, 0.0)
    pupil_aspect: float = 1.0
    """Height over width, seen from the front."""
    pupil_wobble: float = 0.0
    """How far the pupil's edge strays from its ellipse."""
    iris_aspect: float = 1.0
    gaze: float = 0.0
    """Angle between the line of sight and the camera's axis."""
    gaze_direction: float = 0.0
    roll: float = 0.0

    # Lids
    upper_lid: float = 0.85
    """Height of the middle of the upper lid above the iris centre."""
    lower_lid: float = 0.95
    """Depth of the middle of the lower lid below the iris centre."""
    closure: float = 0.0
    """Share of the way that the upper lid has come down to the lower one: 1 is a closed eye."""
    eye_width: float = 4.6
    """From corner to corner."""
    corner_drop: float = 0.3
    """Depth of the corners below the iris centre in a frontal gaze."""
    nose_side: Literal[-1, 1] = 1
    lid_shadow: float = 0.2
    lid_line: float = 0.45
    """Darkness of the roots of the upper lashes; make-up from about 0.8."""
    lid_line_width: float = 0.07
    lid_margin: float = 0.0
    """How much of the lids' bare rim shows between the eyeball and the lashes."""
    crease: float = 0.3
    crease_height: float = 0.5

    # Hair
    lashes: int = 90
    """Number on the upper lid; the lower lid has a third as many."""
    lash_length: float = 0.45
    lash_width: float = 0.014
    lash_droop: float = 0.1
    """0 curls the upper lashes away from the eye, 1 hangs them in front of it."""
    lash_lean: float = 0.0
    """How far the lashes are swept towards the temple."""
    lash_blur: float = 0.0
    """The lashes lie in front of the focus."""
    brow: float = 0.5
    brow_height: float = 1.9
    """Above the upper lid."""
    stray_hairs: int = 0

    # Surfaces
    pupil_level: float = 18.0
    iris_level: float = 100.0
    sclera_level: float = 185.0
    skin_level: float = 165.0
    hair_level: float = 25.0
    iris_texture: float = 0.5
    iris_blotches: float = 0.0
    iris_fade: float = 0.0
    """How far the pattern fades towards the limbus, as in a brown iris."""
    pupil_clouds: float = 0.0
    """Uneven light within the pupil, as from a cataract."""
    crypts: float = 0.5
    collarette: float = 0.5
    limbus_softness: float = 0.05
    limbus_overlap: float = 0.0
    """How far the sclera's white reaches over the top of the iris."""
    limbal_ring: float = 0.1
    veins: float = 0.1
    skin_texture: float = 0.3
    relief: float = 0.0
    """Light and shade from the shape of the face and the eyeball."""
    colour: bool = False
    """RGB in visible light, with each surface's level multiplied by its tint."""
    iris_tint: Tint = (1.3, 0.85, 0.55)
    pupil_tint: Tint = (0.95, 1.0, 1.1)
    skin_tint: Tint = (1.25, 0.92, 0.78)
    light_tint: Tint = (1.0, 1.0, 1.0)

    # Reflections
    glints: int = 2
    glint_radius: float = 0.04
    glint_spread: float = 0.2
    glint_pattern: GlintPattern = "scattered"
    wetness: float = 0.0
    """Sparkle along the lower lid and on the skin."""
    corneal_reflection: float = 0.0
    """Windows and screens mirrored in the cornea."""
    veil: float = 0.0
    """The room, dimly mirrored all over the cornea. It leaves the iris usable."""
    silhouette: float = 0.0
    """The radius of a dark patch in the veil. With one, the upper lid shades the veil too."""
    glasses: bool = False
    glare: float = 0.0
    """Big reflections, as from the lenses of glasses."""

    # Light and camera
    uneven_light: float = 0.15
    face_edge: bool = False
    """Whether the face ends within the frame, against hair or the room."""
    exposure: float = 1.0
    """The gain of the sensor. Iris that it burns out counts as a reflection."""
    haze: float = 0.0
    """Share of the contrast lost to stray light."""
    blur: float = 0.7
    """Standard deviation in pixels."""
    noise: float = 1.5
    """Standard deviation in grey values."""
    jpeg_quality: int | None = None
    painted: bool = False
    """Lids and sclera painted flat, as in a cropped and masked identity record."""

    identity: int = 0
    """Seed of the iris pattern: scenes that share it show the same iris."""
    seed: int = 0
    """Seed of everything else that is left to chance."""

    def __post_init__(self) -> None:
        requirements = {
            "width and height must be at least 1": min(self.width, self.height) >= 1,
            "iris_radius must be at least 1 pixel": self.iris_radius >= 1,
            "dilation must be between 0 and 1": 0 < self.dilation < 1,
            "gaze must be within 1.3 radians (75 degrees)": abs(self.gaze) <= 1.3,
            "roll must be within 0.8 radians (46 degrees)": abs(self.roll) <= 0.8,
            "closure must be from 0 to 1": 0 <= self.closure <= 1,
            "eye_width must be positive": self.eye_width > 0,
            "aspects must be positive": min(self.pupil_aspect, self.iris_aspect) > 0,
        }
        for requirement, met in requirements.items():
            if not met:
                raise ValueError(requirement)
