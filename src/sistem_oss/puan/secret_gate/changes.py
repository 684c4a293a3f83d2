"""Which lines of a file's version are new. Most of a long history is lines that were seen."""

_BLOCK = 1024
_SEARCH_REACH = 8 * _BLOCK


def new_lines(content: bytes, previous: bytes) -> bytes:
    """Every line of `content` that `previous` lacks, among some of their neighbours."""
    # With a line end on both sides, a block can only match whole lines.
    content, previous = b"\n%s\n" % content, b"\n%s\n" % previous
    blocks = []
    start = shift = 0
    while start < len(content) - 1:
        end = content.find(b"\n", min(start + _BLOCK, len(content) - 1))
        block = content[start : end + 1]
        if not previous.startswith(block, start + shift):
            nearest = max(0, start + shift - _SEARCH_REACH)
            found = previous.find(block, nearest, end + shift + _SEARCH_REACH)
            if found < 0:
                # A label may stand on the line before its value.
                first = content.rfind(b"\n", 0, start) + 1
                blocks.append(content[first : content.find(b"\n", end + 1) + 1 or None])
            else:
                shift = found - start
        start = end
    return b"".join(blocks)
