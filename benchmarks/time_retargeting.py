"""Print the seconds that putting a loaded pack of clips on a loaded character takes.

They are the calling thread's, which is what a user waits for.
"""

import sys
import time
from pathlib import Path

from rigtool.retarget.merge import merge_clips
from rigtool.sources import Sources

character, pack = (Sources().load(Path(file)) for file in sys.argv[1:])
start = time.thread_time()
merge_clips(character, [pack], {})
print(time.thread_time() - start)
