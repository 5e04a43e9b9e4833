"""From a segmented iris towards a match."""
