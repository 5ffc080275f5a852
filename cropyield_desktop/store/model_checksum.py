"""The checksum by which damage to a stored model is found. SQLite's own check does not look inside values."""

import hashlib


def model_checksum(recipe_hash: bytes, description: bytes, arrays: bytes) -> str:
    """The checksum of these columns of a row of `models`. Changing it would have every stored model trained again."""
    part_hashes = [hashlib.sha256(part).digest() for part in (recipe_hash, description, arrays)]
    return hashlib.sha256(b"".join(part_hashes)).hexdigest()
