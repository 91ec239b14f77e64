"""How C programs print a floating-point number. Compile with re.IGNORECASE."""

NUMBER = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)"
