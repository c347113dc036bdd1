"""What a cache key takes from a block's sources, as one value. None if the block must always run."""

from spade_blocks.fingerprints import source_versions, url_version


def source_fingerprint(name, args, base):
    found = source_versions(name, args, base)
    return None if found is None or any(each.version is None for each in found) else tuple(found)


def url_fingerprint(url):
    return url_version(url).version
