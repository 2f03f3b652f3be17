"""Every tuned number of the search, with its reason. docs/findings.md shows where each acts."""

# Bins

GRID_SAMPLE = 20_000  # Rows that place the bins. Every row is then counted in them.
FEWEST_BINS, MOST_BINS = 24, 128  # Few suffice, since thresholds later settle on raw values.
COMMON_VALUE = 0.01  # A value with this share of the rows may be a default, so it gets a bin.
MOST_WHOLE_NUMBERS = 1024  # Up to here, whole numbers may be codes, so each gets a bin.
MOST_LEVELS = 4096  # Each step of the search sorts the levels, which must stay quick.

# Rules

FEWEST_REGION_ROWS = 10  # Sign flips of fewer rows cannot confirm a region among other tests.
EFFECTIVE_CUTS = 20  # Neighbouring thresholds are so alike that a feature counts as this many.
LEVEL_COST = 4.0  # Each further level must add a z-score of 2, even where levels are few.
MOST_LISTED = 10  # Nobody reads a longer list of levels,
MOST_LISTED_NUMBERS = 3  # and a longer list of numbers only imitates a range.

# Evidence

SOFTENING = 2.0  # Deltas beyond this many typical ones count by their root: no outlier is chased.
CLEAR = 3.0  # The z-score that settles a question which the search asks many times,
LIKELY = 1.5  # and the one that is enough where other evidence has raised the question.
KERNEL_WIDTH = 1.2  # In cells. A rare cause has too few rows to fill them unsmoothed.

# Causes

RIVAL = 0.5  # The beam's later places go only to rules with this share of the best score.
DISTINCT = 2.0  # Where the rest is harmed too, a cause has this many times its relative harm.
SEPARATE = 4.0  # Harms that differ by this factor have different causes.
SLIGHT = 0.25  # A further cause whose loss changes by less than this share,
MINOR = 0.005  # and whose squared score is under this share of the first one's, is not named.
MOST_SET_ASIDE = 2  # Subgroups that prove to be no cause, before a direction is given up.
TRIFLE = 0.1  # A condition that shuts out a smaller share of rows is not worth reading,
SLIVER = 0.3  # nor one that shuts out less than this, if their predictions moved too.
BULK = 0.6  # Moved rows need likely harm to join a rule, and clear harm to be this much of it.

# What is shown

HOTTER = 1.25  # A hot spot has at least this many times its region's mean harm.
NOISY_SHARE = 0.1  # An all-clear speaks of a tenth of the rows, so it assumes the noisiest tenth.
MOST_HOT_SPOTS, MOST_ALTERNATIVES = 2, 3
ROUNDING_LOSS = 3.0  # The log-likelihood that a shorter threshold may give up,
ROUNDING_SHARE = 0.02  # and the share of its region's rows that it may move.
