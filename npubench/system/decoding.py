"""Which encoding a file that the user saved is in."""

_CANDIDATES = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


def encoding_of(data: bytes) -> str:
    """Read with errors="replace": a log may mix encodings."""
    from charset_normalizer import from_bytes  # late: it is slow to import, and most runs have no use for it

    fitting = [match.encoding for match in from_bytes(data, cp_isolation=_CANDIDATES, threshold=0.6)]
    return "utf_8" if "utf_8" in fitting or not fitting else fitting[0]  # GBK also fits a few accents in UTF-8
