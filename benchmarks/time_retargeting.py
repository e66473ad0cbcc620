"""Print the seconds that putting a loaded pack of clips on a loaded character takes."""

import sys
import time
from pathlib import Path

from rigtool.retarget.merge import merge_clips
from rigtool.sources import Sources

character, pack = (Sources().load(Path(file)) for file in sys.argv[1:])
start = time.perf_counter()
merge_clips(character, [pack], {})
print(time.perf_counter() - start)
