"""Which encoding a file that the user saved is in."""

from charset_normalizer import from_bytes

_CANDIDATES = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


def encoding_of(data: bytes) -> str:
    """Read with errors="replace": a log may mix encodings."""
    fitting = [match.encoding for match in from_bytes(data, cp_isolation=_CANDIDATES, threshold=0.6)]
    return "utf_8" if "utf_8" in fitting or not fitting else fitting[0]  # GBK also fits a few accents in UTF-8
