"""The columns that tell regional rows apart."""

# One series is one crop in one region.
SERIES = ["region", "crop"]
YEARLY = ["region", "crop", "year"]
# Splits a farm into parts that each have a level of their own. Headers are stripped of spaces, so it is no user's.
FARM_PART = " farm part"
