"""What `irisfast segment` is made of. docs/command-line.md describes the folder that it fills.

`inputs` finds the images, `plan` compares them with the `ledger` of earlier runs, `pools` runs the
`job` on those that are left, and `folder` publishes the rows. `stamps` tells irisfast's own files
from the user's, which are never replaced or deleted. Paths are plain strings here, because pathlib
costs as much for each image as writing its mask.
"""
